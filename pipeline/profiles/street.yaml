# Real driving video, with rendered streets seen through the same camera.
render:
  synthetic: {scene: street, count: 900, size: 640x192}
  clips: null
  unseen: {scene: street, count: 20, size: 640x192}
data:
  kitti_train: {kind: kitti, root: datasets/kitti, part: train}
  kitti_test: {kind: kitti, root: datasets/kitti, part: test}
network: {size: 512x160}
stage1: {video: kitti_train, steps: 150, views: 1}
stage2:
  video: kitti_train
  steps: 500
  batch: 6
  video_ratio: 0.5
  synthetic_loss: {aligned_log: 0, aligned_relative: 1.5}
stage3: {steps: 100}
lessons: {size: 320x96, video: kitti_train, video_share: 0.0625, zoom: 2.3, tilt: 0, repaint: 0.4}
search:
  iterations: 10
  budget: {macs: 100M}
  trial: {steps: 60, lr: 0.008, size: 160x48}
  final: {steps: 400, size: 320x96, pictures: 800}
distil: {steps: 6000, lr: 0.025}
tests: [kitti_test, unseen]
