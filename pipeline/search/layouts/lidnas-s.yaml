# LiDNAS-S, for ScanNet, at 304x228: Table 4 of Huynh et al.'s supplement.
# A reconstruction: the table stops after four scales, so the fifth is LiDNAS-N's, with the width
# of `up` set to what the fourth expects.
scales:
  - encoder:
      - {op: conv, layers: 3, kernel: 5, width: 32}
      - {op: mbconv, layers: 3, expansion: 5, kernel: 3, width: 48}
    decoder:
      - {op: mbconv, layers: 3, expansion: 5, kernel: 3, width: 96}
      - {op: mbconv, layers: 3, expansion: 3, kernel: 5, width: 110}
    head: {op: mbconv, layers: 3, expansion: 7, kernel: 5, se: true, width: 1}
  - down: {op: mbconv, layers: 1, expansion: 3, kernel: 5, width: 24}
    encoder:
      - {op: mbconv, layers: 2, expansion: 5, kernel: 3, width: 32}
      - {op: mbconv, layers: 2, expansion: 5, kernel: 3, se: true, width: 48}
    decoder:
      - {op: mbconv, layers: 1, expansion: 5, kernel: 5, width: 72}
      - {op: mbconv, layers: 2, expansion: 5, kernel: 3, se: true, width: 92}
    head: {op: mbconv, layers: 2, expansion: 7, kernel: 5, se: true, width: 1}
    up: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 32}
  - down: {op: mbconv, layers: 2, expansion: 6, kernel: 5, width: 24}
    encoder:
      - {op: sepconv, layers: 3, kernel: 3, width: 36}
      - {op: mbconv, layers: 2, expansion: 7, kernel: 3, se: true, width: 48}
    decoder:
      - {op: mbconv, layers: 2, expansion: 3, kernel: 5, width: 96}
      - {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 108}
    head: {op: mbconv, layers: 2, expansion: 6, kernel: 5, se: true, width: 1}
    up: {op: mbconv, layers: 1, expansion: 5, kernel: 3, width: 24}
  - down: {op: mbconv, layers: 2, expansion: 3, kernel: 5, width: 32}
    encoder:
      - {op: sepconv, layers: 3, kernel: 3, width: 52}
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, se: true, width: 60}
    decoder:
      - {op: mbconv, layers: 2, expansion: 3, kernel: 5, se: true, width: 92}
      - {op: mbconv, layers: 2, expansion: 3, kernel: 5, se: true, width: 114}
    head: {op: mbconv, layers: 2, expansion: 5, kernel: 3, se: true, width: 1}
    up: {op: mbconv, layers: 2, expansion: 6, kernel: 3, width: 34}
  - down: {op: mbconv, layers: 1, expansion: 6, kernel: 5, width: 56}
    encoder:
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, se: true, width: 64}
      - {op: sepconv, layers: 2, kernel: 3, width: 72}
    decoder:
      - {op: mbconv, layers: 1, expansion: 7, kernel: 3, width: 96}
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, width: 112}
    head: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 1}
    up: {op: sepconv, layers: 1, kernel: 3, width: 32}
