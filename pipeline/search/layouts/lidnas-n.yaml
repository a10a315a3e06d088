# LiDNAS-N, for NYU Depth v2, at 304x228: Table 2 of Huynh et al.'s supplement.
scales:
  - encoder:
      - {op: conv, layers: 2, kernel: 3, width: 16}
      - {op: mbconv, layers: 3, expansion: 6, kernel: 3, width: 32}
    decoder:
      - {op: mbconv, layers: 3, expansion: 3, kernel: 5, se: true, width: 56}
      - {op: mbconv, layers: 2, expansion: 7, kernel: 3, width: 64}
    head: {op: mbconv, layers: 3, expansion: 6, kernel: 5, width: 1}
  - down: {op: sepconv, layers: 2, kernel: 3, width: 16}
    encoder:
      - {op: mbconv, layers: 2, expansion: 5, kernel: 3, width: 32}
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, se: true, width: 48}
    decoder:
      - {op: mbconv, layers: 1, expansion: 7, kernel: 3, width: 64}
      - {op: mbconv, layers: 2, expansion: 3, kernel: 5, se: true, width: 72}
    head: {op: mbconv, layers: 2, expansion: 6, kernel: 3, width: 1}
    up: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 32}
  - down: {op: mbconv, layers: 1, expansion: 6, kernel: 5, width: 32}
    encoder:
      - {op: mbconv, layers: 1, expansion: 7, kernel: 3, width: 48}
      - {op: sepconv, layers: 2, kernel: 3, width: 56}
    decoder:
      - {op: mbconv, layers: 1, expansion: 5, kernel: 3, width: 72}
      - {op: mbconv, layers: 1, expansion: 7, kernel: 3, width: 96}
    head: {op: mbconv, layers: 2, expansion: 3, kernel: 5, width: 1}
    up: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 14}
  - down: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 48}
    encoder:
      - {op: sepconv, layers: 3, kernel: 3, width: 56}
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, se: true, width: 64}
    decoder:
      - {op: mbconv, layers: 2, expansion: 3, kernel: 5, se: true, width: 96}
      - {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 112}
    head: {op: mbconv, layers: 2, expansion: 6, kernel: 3, width: 1}
    up: {op: mbconv, layers: 1, expansion: 6, kernel: 5, width: 18}
  - down: {op: mbconv, layers: 1, expansion: 6, kernel: 5, width: 56}
    encoder:
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, se: true, width: 64}
      - {op: sepconv, layers: 2, kernel: 3, width: 72}
    decoder:
      - {op: mbconv, layers: 1, expansion: 7, kernel: 3, width: 96}
      - {op: mbconv, layers: 1, expansion: 3, kernel: 5, width: 112}
    head: {op: mbconv, layers: 1, expansion: 6, kernel: 3, width: 1}
    up: {op: sepconv, layers: 1, kernel: 3, width: 16}
