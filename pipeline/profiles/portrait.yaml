# The full job: the 3000 people pairs that a bare `render.py` makes.
render:
  synthetic: {count: 3000, size: 512x512}
  clips: {count: 16, size: 320x320}
  unseen: {count: 40, size: 512x512}
network: {size: 320x320}
stage1: {steps: 100, views: 1}
stage2:
  steps: 2000
  batch: 6
  video_ratio: 0.33
  views: 1
  synthetic_loss: {aligned_log: 0, aligned_relative: 1}
stage3: {steps: 400, views: 1}
search:
  parents: 4
  iterations: 20
  budget: {macs: 600M}
  trial: {steps: 300, size: 128x128, pictures: 1600}
  final: {steps: 2000, size: 192x192, pictures: 3000}
distil: {steps: 30000}
