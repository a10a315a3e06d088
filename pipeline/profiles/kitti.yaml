# The paper, with nothing of this project's added. Steps are epochs of Eigen and Zhou's 39,810
# triplets (20, then 10), and 5 epochs of VKITTI2's 42,520 frames.
render: {synthetic: null, clips: null, unseen: null}
data:
  kitti_train: {kind: kitti, root: datasets/kitti, part: train}
  kitti_test: {kind: kitti, root: datasets/kitti, part: test}
  vkitti2: {kind: vkitti2, root: datasets/vkitti2, held_out: []}
  make3d: {kind: make3d, root: datasets/make3d}
network: {encoder: resnet18, size: 640x192, canonical_camera: false}
stage1: &stage1
  video: kitti_train
  steps: 66350
  batch: 12
  lr: 0.0001
  decay: step
  views: 0
  camera_effects: false
  encoder_lr: 1
  video_loss: {pose: network, points: 0}
  synthetic_loss: {gradient: 1, log_gradient: 0, aligned_log: 0, shared_scale: 0}
stage2: {<<: *stage1, synthetic: vkitti2, steps: 33175, lr: 0.00001}
stage3: {source: vkitti2, steps: 17717, batch: 12, lr: 0.0001, decay: step, views: 1, camera_effects: false}
searched: []
lessons: {labelled: vkitti2, video: kitti_train}
tests: [kitti_test, make3d]
