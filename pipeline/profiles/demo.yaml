# A first run on a laptop. The other profiles are overlays on this one; null removes a set.
render:
  synthetic: {count: 300, size: 256x256}
  clips: {count: 12, size: 256x256, frames: 5, seed: 1}
  unseen: {count: 60, size: 256x256, seed: 2}
data: {}
network: {size: 256x256}
stage1: {video: clips, steps: 100}
stage2: {video: clips, synthetic: synthetic, steps: 500}
stage3: {steps: 200, batch: 8, lr: 0.0003}
searched: [small]
lessons: {video: clips, video_share: 0.125}
search:
  iterations: 6
  budget: {parameters: 2M, macs: 200M}
  final: {steps: 300, size: 128x128, pictures: 768, augmented: true, seed: 1}
distil: {steps: 3000}
tests: [unseen]
