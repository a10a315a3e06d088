# Where a search starts by default. Dense convolutions at widths that are multiples of 16 are what
# ONNX Runtime runs fastest for their MACs.
stride: 4
stem_width: 16
position: true
context: true
scales:
  - encoder: [{width: 16}]
    decoder: [{width: 16}]
  - down: {width: 32}
    encoder: [{layers: 2, width: 48}]
    decoder: [{width: 32}]
    up: {kernel: 1, width: 16}
  - down: {width: 64}
    encoder: [{layers: 3, width: 64}]
    decoder: [{width: 64}, {width: 64}]
    up: {kernel: 1, width: 32}
  - down: {width: 96}
    encoder: [{layers: 2, width: 96}]
    decoder: [{width: 96}, {width: 96}]
    up: {kernel: 1, width: 48}
