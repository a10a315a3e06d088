# Written by `fathom profile demo` (checksum 0815285411a9f515). Edit it freely.

# The sets to render. Each becomes a source of its name.
render:
  synthetic:
    scene: people
    count: 300
    size: 256x256
    seed: 0
    # 1 for labelled pairs; 3 or more for clips, which serve as unlabelled video.
    frames: 1
    # A calibration in JSON. With data/none: phone lenses for people, a car's for streets.
    camera: data/none
    camera_height: null
    # A folder of your own glTF, FBX or .blend models to furnish the scenes with.
    props: data/none
  clips:
    scene: people
    count: 12
    size: 256x256
    seed: 1
    frames: 5
    camera: data/none
    camera_height: null
    props: data/none
  unseen:
    scene: people
    count: 60
    size: 256x256
    seed: 2
    frames: 1
    camera: data/none
    camera_height: null
    props: data/none

# Outside data, each a source of its name. docs/pipeline.md lists the kinds.
data: {}

network:
  # dinov2 (DINOv2-small) or resnet18 (the paper's).
  encoder: dinov2
  # The training size. Predictions keep its area and the picture's own shape.
  size: 256x256
  # The decoder's nearest and farthest relative depth.
  depth_range: [0.1, 100.0]
  # Learn metres for one standard lens, and convert to each picture's own.
  canonical_camera: true

# Relative depth, from the published encoder: models/relative.
stage1:
  # 0 passes the model on unchanged.
  steps: 100
  batch: 4
  lr: 0.001
  # linear: a warm-up, then down to 0, with clipped gradients. step: a tenth after 3/4.
  decay: linear
  weight_decay: 0.0
  # Augmented views of each sample; a frozen encoder runs once for each. 0: always new.
  views: 2
  # Crop labelled pictures, and give them a real camera's exposure, noise and JPEG.
  camera_effects: true
  # A second labelled source, such as VKITTI2 beside the renders, or none.
  mixed_in: none
  # The share of labelled samples that come from it.
  mixed_share: 0.5
  # On a GPU, compile the step and replay it as a CUDA graph. Meant for long runs.
  compile: false
  seed: 0
  # The encoder's multiple of lr. 0 freezes it, and its features are cached.
  encoder_lr: 0.0
  video_loss:
    # solved: camera motion comes once from tracked corners. network: the paper's pose network.
    pose: solved
    photometric: 1.0
    smoothness: 0.001
    # Weight of the corners' triangulated depth. Needs solved poses.
    points: 1.0
  synthetic_loss:
    # The paper's: differences of inverse depth, after the label is aligned in scale.
    gradient: 0.0
    # Differences of log depth, which weighs near and far edges alike.
    log_gradient: 2.0
    aligned_l1: 0.0
    aligned_log: 1.0
    # Asks for one scale across pictures, whichever it is, which leaves stage 3 less to do.
    shared_scale: 0.3
    # With silog, the paper's baselines: no alignment, so the decoder itself learns metres.
    l1: 0.0
    silog: 0.0
  # The source of unlabelled video, or none.
  video: clips
  # The source of labelled pairs, or none.
  synthetic: none
  # Keep a model whose depth is one constant, as the ablation does in order to score it.
  allow_collapse: false

# Sharp relative depth, from stage 1: models/sharp.
stage2:
  steps: 500
  batch: 4
  lr: 0.001
  decay: linear
  weight_decay: 0.0
  views: 2
  camera_effects: true
  mixed_in: none
  mixed_share: 0.5
  compile: false
  seed: 0
  encoder_lr: 0.0
  video_loss:
    pose: solved
    photometric: 1.0
    smoothness: 0.001
    points: 1.0
  synthetic_loss:
    gradient: 0.0
    log_gradient: 2.0
    aligned_l1: 0.0
    aligned_log: 1.0
    shared_scale: 0.3
    l1: 0.0
    silog: 0.0
  video: clips
  synthetic: synthetic
  allow_collapse: false

# Metres, with stage 2's network frozen: models/metric.
stage3:
  steps: 200
  batch: 8
  lr: 0.0003
  decay: linear
  weight_decay: 0.0
  views: 2
  camera_effects: true
  mixed_in: none
  mixed_share: 0.5
  compile: false
  seed: 0
  # The labelled source.
  source: synthetic
  # scalenet, mean_ratio (one factor for all pictures; needs no steps), or none.
  head: scalenet

# The labelled sources that every model is scored on.
tests: ["unseen"]
