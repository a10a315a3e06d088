# Every stage, with the paper's networks and losses, in a minute or two. It learns nothing useful.
render:
  synthetic: {count: 4, size: 96x96}
  clips: {count: 1, size: 96x96, frames: 4}
  unseen: {count: 2, size: 96x96}
network: {encoder: resnet18, size: 64x64}
stage1: &papers
  steps: 3
  batch: 2
  lr: 0.0001
  decay: step
  views: 0
  encoder_lr: 1
  video_loss: {pose: network}
  synthetic_loss: {gradient: 1, log_gradient: 0, aligned_log: 0, shared_scale: 0}
stage2: *papers
stage3: {steps: 3, batch: 2}
search:
  parents: 1
  iterations: 1
  children: 2
  finalists: 1
  trial: {steps: 2, batch: 2, size: 32x32, pictures: 16}
distil: {steps: 3, batch: 2}
