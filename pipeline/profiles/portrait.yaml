# The full job: the 3000 people pairs that a bare `render.py` makes.
render:
  synthetic: {count: 3000, size: 512x512}
  clips: {count: 100, size: 384x384}
  unseen: {count: 100, size: 512x512}
network: {size: 320x320}
stage1: {steps: 400}
stage2: {steps: 8000}
stage3: {steps: 1500}
search:
  parents: 4
  iterations: 20
  budget: {macs: 600M}
  trial: {steps: 300, size: 128x128, pictures: 1600}
  final: {steps: 2000, size: 192x192, pictures: 3000}
distil: {steps: 30000}
