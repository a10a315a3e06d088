# Written by `fathom profile demo` (checksum ff4532d91e98aff9). Edit it freely.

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
  # The triplets of a step, as a multiple of `batch`.
  video_ratio: 1.0
  # The encoder's multiple of lr. 0 freezes it, and its features are cached.
  encoder_lr: 0.0
  # A label takes the prediction's scale by the ratio of medians, or of geometric means.
  alignment: median
  # Let synthetic batches move batch-norm statistics, even though there is video.
  synthetic_statistics: false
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
    # As aligned_log, but too far costs more than too near, as it does in AbsRel.
    aligned_relative: 0.0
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
  video_ratio: 1.0
  encoder_lr: 0.0
  alignment: median
  synthetic_statistics: false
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
    aligned_relative: 0.0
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
  # ScaleNet's loss is the error of the log factor, to this power.
  error_power: 1.0

# ["small"] to search for, distil and export models/small; [] to leave those stages out.
searched: ["small"]

# What the search's trials and distillation learn from.
lessons:
  # The small model's training size, or null for network.size.
  size: null
  # The labelled source, or none.
  labelled: synthetic
  # A second one, which supplies half of the labelled pictures, or none.
  mixed_in: none
  # The video that models/metric labels, or none.
  video: clips
  # The most frames that it labels, evenly spread.
  video_frames: 5000
  # The share of the pictures that come from the video.
  video_share: 0.125
  # The closest crop.
  zoom: 1.4
  # How freely a crop slides up and down. 0 suits a camera that is fixed to a car.
  tilt: 1.0
  # The share of the pictures that get a strip of another, and that get things from another.
  mixing: 0.5
  # The share in which near things get another texture. It suits streets.
  repaint: 0.0

# The small model's architecture: models/small.yaml.
search:
  # ats trains the most promising child, ts every child, random as many networks as ats.
  method: ats
  # Random networks that are scored, to find parents among.
  candidates: 30
  # The starting network is one of them.
  parents: 2
  iterations: 6
  # Of each parent, in each iteration.
  children: 10
  # A parent's line ends after this many iterations without gain.
  patience: 6
  seed: 0
  # The first parent: compact, lidnas-n, lidnas-k, lidnas-s, or none for a random one.
  start: compact
  # A layout file of your own, in place of `start`.
  start_file: data/none
  # The score without training: naswot (the paper's), contrast, swap or probe.
  proxy: contrast
  # The weight of accuracy in a grade; the rest is for keeping to the budget.
  alpha: 0.6
  # Values to try in place of alpha, each in a search on a quarter of the frames.
  alpha_grid: []
  budget:
    # The most parameters, such as 2M. null is no limit.
    parameters: 2000000
    # The most multiply-adds for a picture of the small model's size.
    macs: 200000000
    # The longest time for that picture in ONNX Runtime, on one thread.
    latency_ms: null
    # Times from another device, such as the phone. With data/none they are measured here.
    latency_table: data/none
  trial:
    steps: 80
    batch: 8
    # Of the Muon optimiser, whose rates are some twenty times Adam's.
    lr: 0.02
    weight_decay: 0.05
    # Weight of the differences between neighbours, beside the relative error itself.
    edges: 1.0
    seed: 0
    # Of a trial's pictures.
    size: 96x96
    # They are made once, and held in memory.
    pictures: 384
    # For long trials. In a short one it only adds noise, which hides how networks differ.
    augmented: false
  # The best networks, and always the starting one, meet in a longer trial. 1 skips it.
  finalists: 3
  final:
    steps: 300
    batch: 8
    lr: 0.02
    weight_decay: 0.05
    edges: 1.0
    seed: 1
    size: 128x128
    pictures: 768
    augmented: true

# Its training: models/small.
distil:
  steps: 3000
  batch: 8
  lr: 0.02
  weight_decay: 0.05
  edges: 1.0
  seed: 0

# The labelled sources that every model is scored on.
tests: ["unseen"]

# Several GPUs or machines for training. No stage tracks this.
cluster:
  # On each machine: one for each GPU. They share each batch, which must divide evenly.
  processes: 1
  # Each runs `dvc repro` in its own clone, with FATHOM_MACHINE set to 0, 1 and so on.
  machines: 1
  # With several machines: the name or address of machine 0.
  host: null
  port: 29500
