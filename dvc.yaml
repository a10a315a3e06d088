# Each stage depends on exactly the source files it imports: `python -m pipeline.deps` lists them.
stages:
  check:
    desc: Refuses a mistake in params.yaml before anything long starts.
    cmd: python -m pipeline.stages check
    deps:
      - params.yaml
    outs:
      # It never changes, so the stages that depend on it wait for the check, and never rerun for it.
      - data/none:
          cache: false
          persist: true

  render:
    foreach: ${render}
    do:
      cmd: python -m pipeline.stages render ${key}
      params:
        - render.${key}
      deps:
        - data/none
        - ${item.camera}
        - ${item.props}
        - blender_gen
        - pipeline/data/body_kit.py
        - pipeline/data/simplify.py
        - pipeline/runtime/files.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/turns.py
        - pipeline/stages/render.py
      outs:
        - renders/${key}

  pack:
    foreach: ${render}
    do:
      cmd: python -m pipeline.stages pack ${key}
      deps:
        - renders/${key}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/pools.py
        - blender_gen/work.py
        - pipeline/data/depth_files.py
        - pipeline/data/images.py
        - pipeline/data/packed.py
        - pipeline/data/packing.py
        - pipeline/data/rendered.py
        - pipeline/data/samples.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/tracking.py
        - pipeline/runtime/files.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/stages/pack.py
      outs:
        - data/${key}

  scan:
    foreach: ${data}
    do:
      desc: Looks for changes in outside data. Nothing follows unless it finds one.
      cmd: python -m pipeline.stages scan ${key}
      always_changed: true
      deps:
        - data/none
      outs:
        - manifests/${key}.json

  ingest:
    foreach: ${data}
    do:
      cmd: python -m pipeline.stages ingest ${key}
      deps:
        - manifests/${key}.json
        - blender_gen/calibration.py
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/pools.py
        - blender_gen/srgb.py
        - blender_gen/work.py
        - pipeline/data/augment.py
        - pipeline/data/calibration.py
        - pipeline/data/calibration_files.py
        - pipeline/data/cameras.py
        - pipeline/data/dataset.py
        - pipeline/data/depth_files.py
        - pipeline/data/exif_focal.py
        - pipeline/data/images.py
        - pipeline/data/kinds.py
        - pipeline/data/kitti.py
        - pipeline/data/kitti_sensors.py
        - pipeline/data/lists.py
        - pipeline/data/make3d.py
        - pipeline/data/mat_files.py
        - pipeline/data/nyu.py
        - pipeline/data/packed.py
        - pipeline/data/packing.py
        - pipeline/data/rgbd.py
        - pipeline/data/samples.py
        - pipeline/data/scannet.py
        - pipeline/data/scannet_sens.py
        - pipeline/data/video/clips.py
        - pipeline/data/video/dataset.py
        - pipeline/data/video/footage.py
        - pipeline/data/video/ingest.py
        - pipeline/data/video/lens.py
        - pipeline/data/video/parallax.py
        - pipeline/data/video/quicktime.py
        - pipeline/data/video/sampling.py
        - pipeline/data/video/selection.py
        - pipeline/data/video/survey.py
        - pipeline/data/video/tone.py
        - pipeline/data/vkitti2.py
        - pipeline/data/vkitti2_files.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/distortion.py
        - pipeline/geometry/focal.py
        - pipeline/geometry/long_tracks.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/runtime/code.py
        - pipeline/runtime/files.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/turns.py
        - pipeline/stages/ingest.py
      outs:
        - data/${key}:
            push: false

  train:
    foreach:
      stage1:
        start: data/none
        video: ${stage1.video}
        synthetic: ${stage1.synthetic}
        mixed_in: ${stage1.mixed_in}
        model: models/relative
      stage2:
        start: models/relative
        video: ${stage2.video}
        synthetic: ${stage2.synthetic}
        mixed_in: ${stage2.mixed_in}
        model: models/sharp
    do:
      cmd: python -m pipeline.stages train ${key}
      params:
        - network
        - ${key}
      deps:
        - ${item.start}
        - data/${item.video}
        - data/${item.synthetic}
        - data/${item.mixed_in}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/pools.py
        - blender_gen/work.py
        - pipeline/data/augment.py
        - pipeline/data/packed.py
        - pipeline/data/samples.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/movers.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/geometry/warp.py
        - pipeline/inference/network_input.py
        - pipeline/inference/prediction.py
        - pipeline/inference/predictor.py
        - pipeline/inference/preview.py
        - pipeline/inference/upsample.py
        - pipeline/losses/labelled.py
        - pipeline/losses/masked.py
        - pipeline/losses/names.py
        - pipeline/losses/photometric.py
        - pipeline/losses/points.py
        - pipeline/models/blocks.py
        - pipeline/models/card.py
        - pipeline/models/depth.py
        - pipeline/models/dinov2.py
        - pipeline/models/guided_decoder.py
        - pipeline/models/head.py
        - pipeline/models/layout.py
        - pipeline/models/pose.py
        - pipeline/models/pretrained.py
        - pipeline/models/pyramid_decoder.py
        - pipeline/models/resnet.py
        - pipeline/models/saved.py
        - pipeline/models/scale.py
        - pipeline/models/searched.py
        - pipeline/runtime/code.py
        - pipeline/runtime/device.py
        - pipeline/runtime/files.py
        - pipeline/runtime/memory.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/team.py
        - pipeline/stages/train.py
        - pipeline/training/batches.py
        - pipeline/training/checkpoint.py
        - pipeline/training/depth_objective.py
        - pipeline/training/feature_cache.py
        - pipeline/training/forward.py
        - pipeline/training/gradients.py
        - pipeline/training/loader.py
        - pipeline/training/loop.py
        - pipeline/training/monitor.py
        - pipeline/training/muon.py
        - pipeline/training/recipe.py
        - pipeline/training/schedule.py
        - pipeline/training/storage.py
        - pipeline/training/two_optimisers.py
        - pipeline/training/video_loss.py
      outs:
        - ${item.model}
        - reports/${key}/curves.csv

  scale:
    cmd: python -m pipeline.stages scale
    params:
      - stage3
    deps:
      - models/sharp
      - data/${stage3.source}
      - data/${stage3.mixed_in}
      - blender_gen/errors.py
      - blender_gen/pinhole.py
      - blender_gen/pools.py
      - blender_gen/work.py
      - pipeline/data/augment.py
      - pipeline/data/packed.py
      - pipeline/data/samples.py
      - pipeline/geometry/bundle.py
      - pipeline/geometry/camera.py
      - pipeline/geometry/motion.py
      - pipeline/geometry/movers.py
      - pipeline/geometry/resize.py
      - pipeline/geometry/tracking.py
      - pipeline/inference/network_input.py
      - pipeline/inference/prediction.py
      - pipeline/inference/predictor.py
      - pipeline/inference/preview.py
      - pipeline/inference/upsample.py
      - pipeline/losses/labelled.py
      - pipeline/losses/masked.py
      - pipeline/losses/names.py
      - pipeline/models/blocks.py
      - pipeline/models/card.py
      - pipeline/models/depth.py
      - pipeline/models/dinov2.py
      - pipeline/models/guided_decoder.py
      - pipeline/models/head.py
      - pipeline/models/layout.py
      - pipeline/models/pretrained.py
      - pipeline/models/pyramid_decoder.py
      - pipeline/models/resnet.py
      - pipeline/models/saved.py
      - pipeline/models/scale.py
      - pipeline/models/searched.py
      - pipeline/runtime/code.py
      - pipeline/runtime/device.py
      - pipeline/runtime/files.py
      - pipeline/runtime/memory.py
      - pipeline/runtime/progress.py
      - pipeline/runtime/settings.py
      - pipeline/runtime/team.py
      - pipeline/stages/scale.py
      - pipeline/training/batches.py
      - pipeline/training/checkpoint.py
      - pipeline/training/feature_cache.py
      - pipeline/training/forward.py
      - pipeline/training/gradients.py
      - pipeline/training/loader.py
      - pipeline/training/loop.py
      - pipeline/training/monitor.py
      - pipeline/training/scale_objective.py
      - pipeline/training/scaling.py
      - pipeline/training/schedule.py
      - pipeline/training/storage.py
    outs:
      - models/metric
      - reports/stage3/curves.csv

  evaluate:
    foreach: ${tests}
    do:
      cmd: python -m pipeline.stages evaluate ${item}
      deps:
        - models/relative
        - models/sharp
        - models/metric
        - data/${item}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/work.py
        - pipeline/data/packed.py
        - pipeline/data/samples.py
        - pipeline/evaluation/metrics.py
        - pipeline/evaluation/protocols.py
        - pipeline/evaluation/score_files.py
        - pipeline/evaluation/scoring.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/inference/network_input.py
        - pipeline/inference/prediction.py
        - pipeline/inference/predictor.py
        - pipeline/inference/upsample.py
        - pipeline/models/blocks.py
        - pipeline/models/card.py
        - pipeline/models/depth.py
        - pipeline/models/dinov2.py
        - pipeline/models/guided_decoder.py
        - pipeline/models/head.py
        - pipeline/models/layout.py
        - pipeline/models/pretrained.py
        - pipeline/models/pyramid_decoder.py
        - pipeline/models/resnet.py
        - pipeline/models/saved.py
        - pipeline/models/scale.py
        - pipeline/models/searched.py
        - pipeline/runtime/code.py
        - pipeline/runtime/device.py
        - pipeline/runtime/files.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/stages/evaluate.py
      outs:
        - reports/scores/${item}.json
        - reports/scores/${item}.csv

  search:
    foreach: ${searched}
    do:
      cmd: python -m pipeline.stages search
      params:
        - network
        - lessons
        - search
      deps:
        - models/metric
        - data/${lessons.labelled}
        - data/${lessons.mixed_in}
        - data/${lessons.video}
        - ${search.start_file}
        - ${search.budget.latency_table}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/pools.py
        - blender_gen/work.py
        - pipeline/data/augment.py
        - pipeline/data/packed.py
        - pipeline/data/packing.py
        - pipeline/data/samples.py
        - pipeline/evaluation/metrics.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/movers.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/inference/network_input.py
        - pipeline/inference/onnx_graph.py
        - pipeline/inference/prediction.py
        - pipeline/inference/predictor.py
        - pipeline/inference/upsample.py
        - pipeline/losses/labelled.py
        - pipeline/losses/masked.py
        - pipeline/losses/names.py
        - pipeline/models/blocks.py
        - pipeline/models/card.py
        - pipeline/models/depth.py
        - pipeline/models/dinov2.py
        - pipeline/models/guided_decoder.py
        - pipeline/models/head.py
        - pipeline/models/layout.py
        - pipeline/models/pretrained.py
        - pipeline/models/pyramid_decoder.py
        - pipeline/models/resnet.py
        - pipeline/models/saved.py
        - pipeline/models/scale.py
        - pipeline/models/searched.py
        - pipeline/runtime/code.py
        - pipeline/runtime/device.py
        - pipeline/runtime/files.py
        - pipeline/runtime/memory.py
        - pipeline/runtime/orphans.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/team.py
        - pipeline/runtime/turns.py
        - pipeline/search/budget.py
        - pipeline/search/costs.py
        - pipeline/search/course.py
        - pipeline/search/disguises.py
        - pipeline/search/journal.py
        - pipeline/search/laboratory.py
        - pipeline/search/latency.py
        - pipeline/search/layouts/compact.yaml
        - pipeline/search/layouts/lidnas-k.yaml
        - pipeline/search/layouts/lidnas-n.yaml
        - pipeline/search/layouts/lidnas-s.yaml
        - pipeline/search/lessons.py
        - pipeline/search/methods.py
        - pipeline/search/plots.py
        - pipeline/search/proxies.py
        - pipeline/search/runners.py
        - pipeline/search/settings.py
        - pipeline/search/space.py
        - pipeline/search/student.py
        - pipeline/search/taught.py
        - pipeline/search/teacher.py
        - pipeline/search/trial.py
        - pipeline/stages/search.py
        - pipeline/training/batches.py
        - pipeline/training/checkpoint.py
        - pipeline/training/gradients.py
        - pipeline/training/loader.py
        - pipeline/training/loop.py
        - pipeline/training/muon.py
        - pipeline/training/schedule.py
        - pipeline/training/storage.py
      outs:
        - models/${item}.yaml
        - reports/scores/search

  distil:
    foreach: ${searched}
    do:
      cmd: python -m pipeline.stages distil
      params:
        - network
        - lessons
        - distil
      deps:
        - models/${item}.yaml
        - models/metric
        - data/${lessons.labelled}
        - data/${lessons.mixed_in}
        - data/${lessons.video}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/pools.py
        - blender_gen/work.py
        - pipeline/data/augment.py
        - pipeline/data/packed.py
        - pipeline/data/packing.py
        - pipeline/data/samples.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/movers.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/inference/network_input.py
        - pipeline/inference/prediction.py
        - pipeline/inference/predictor.py
        - pipeline/inference/preview.py
        - pipeline/inference/upsample.py
        - pipeline/losses/labelled.py
        - pipeline/losses/masked.py
        - pipeline/losses/names.py
        - pipeline/models/blocks.py
        - pipeline/models/card.py
        - pipeline/models/depth.py
        - pipeline/models/dinov2.py
        - pipeline/models/guided_decoder.py
        - pipeline/models/head.py
        - pipeline/models/layout.py
        - pipeline/models/pretrained.py
        - pipeline/models/pyramid_decoder.py
        - pipeline/models/resnet.py
        - pipeline/models/saved.py
        - pipeline/models/scale.py
        - pipeline/models/searched.py
        - pipeline/runtime/code.py
        - pipeline/runtime/device.py
        - pipeline/runtime/files.py
        - pipeline/runtime/memory.py
        - pipeline/runtime/progress.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/team.py
        - pipeline/runtime/turns.py
        - pipeline/search/course.py
        - pipeline/search/disguises.py
        - pipeline/search/lessons.py
        - pipeline/search/space.py
        - pipeline/search/student.py
        - pipeline/search/taught.py
        - pipeline/search/teacher.py
        - pipeline/stages/distil.py
        - pipeline/training/batches.py
        - pipeline/training/checkpoint.py
        - pipeline/training/gradients.py
        - pipeline/training/loader.py
        - pipeline/training/loop.py
        - pipeline/training/monitor.py
        - pipeline/training/muon.py
        - pipeline/training/schedule.py
        - pipeline/training/storage.py
      outs:
        - models/${item}
      plots:
        - reports/distil/curves.csv: {x: step, y: total, y_label: loss, title: Distillation loss}

  export:
    foreach: ${searched}
    do:
      cmd: python -m pipeline.stages export
      deps:
        - models/${item}
        - data/${lessons.labelled}
        - data/${lessons.mixed_in}
        - data/${lessons.video}
        - blender_gen/errors.py
        - blender_gen/pinhole.py
        - blender_gen/work.py
        - pipeline/data/augment.py
        - pipeline/data/images.py
        - pipeline/data/packed.py
        - pipeline/data/samples.py
        - pipeline/geometry/bundle.py
        - pipeline/geometry/camera.py
        - pipeline/geometry/motion.py
        - pipeline/geometry/movers.py
        - pipeline/geometry/resize.py
        - pipeline/geometry/tracking.py
        - pipeline/inference/export.py
        - pipeline/inference/exported.py
        - pipeline/inference/int8.py
        - pipeline/inference/network_input.py
        - pipeline/inference/onnx_graph.py
        - pipeline/inference/phone_operators.py
        - pipeline/inference/prediction.py
        - pipeline/models/blocks.py
        - pipeline/models/card.py
        - pipeline/models/depth.py
        - pipeline/models/dinov2.py
        - pipeline/models/guided_decoder.py
        - pipeline/models/head.py
        - pipeline/models/layout.py
        - pipeline/models/pretrained.py
        - pipeline/models/pyramid_decoder.py
        - pipeline/models/resnet.py
        - pipeline/models/saved.py
        - pipeline/models/scale.py
        - pipeline/models/searched.py
        - pipeline/runtime/files.py
        - pipeline/runtime/settings.py
        - pipeline/runtime/team.py
        - pipeline/search/course.py
        - pipeline/stages/export.py
        - pipeline/training/batches.py
        - pipeline/training/schedule.py
      outs:
        - models/onnx

  assess:
    matrix:
      model: ${searched}
      test: ${tests}
    cmd: python -m pipeline.stages assess ${item.test}
    deps:
      - models/${item.model}
      - models/onnx
      - data/${item.test}
      - blender_gen/errors.py
      - blender_gen/pinhole.py
      - blender_gen/work.py
      - pipeline/data/packed.py
      - pipeline/data/samples.py
      - pipeline/evaluation/metrics.py
      - pipeline/evaluation/protocols.py
      - pipeline/evaluation/score_files.py
      - pipeline/evaluation/scoring.py
      - pipeline/geometry/bundle.py
      - pipeline/geometry/camera.py
      - pipeline/geometry/motion.py
      - pipeline/geometry/resize.py
      - pipeline/geometry/tracking.py
      - pipeline/inference/exported.py
      - pipeline/inference/network_input.py
      - pipeline/inference/onnx_graph.py
      - pipeline/inference/prediction.py
      - pipeline/inference/predictor.py
      - pipeline/inference/upsample.py
      - pipeline/models/blocks.py
      - pipeline/models/card.py
      - pipeline/models/depth.py
      - pipeline/models/dinov2.py
      - pipeline/models/guided_decoder.py
      - pipeline/models/head.py
      - pipeline/models/layout.py
      - pipeline/models/pretrained.py
      - pipeline/models/pyramid_decoder.py
      - pipeline/models/resnet.py
      - pipeline/models/saved.py
      - pipeline/models/scale.py
      - pipeline/models/searched.py
      - pipeline/runtime/code.py
      - pipeline/runtime/device.py
      - pipeline/runtime/files.py
      - pipeline/runtime/progress.py
      - pipeline/runtime/settings.py
      - pipeline/stages/assess.py
      - pipeline/stages/evaluate.py
    outs:
      - reports/scores/${item.model}/${item.test}.json
      - reports/scores/${item.model}/${item.test}.csv

  metrics:
    cmd: python -m pipeline.stages metrics
    params:
      - searched
      - tests
      - data
    deps:
      - reports/scores
      - blender_gen/errors.py
      - blender_gen/work.py
      - pipeline/evaluation/metrics.py
      - pipeline/evaluation/protocols.py
      - pipeline/evaluation/score_files.py
      - pipeline/geometry/resize.py
      - pipeline/runtime/files.py
      - pipeline/runtime/settings.py
      - pipeline/stages/metrics.py
    metrics:
      - reports/metrics.json:
          cache: false

  report:
    cmd: python -m pipeline.stages report
    params:
      - searched
      - tests
      - data
      - stage1
      - stage2
      - stage3
      - lessons
    deps:
      - models
      - reports/scores
      - reports/stage1/curves.csv
      - reports/stage2/curves.csv
      - reports/stage3/curves.csv
      - blender_gen/errors.py
      - blender_gen/pinhole.py
      - blender_gen/work.py
      - pipeline/data/packed.py
      - pipeline/data/samples.py
      - pipeline/evaluation/metrics.py
      - pipeline/evaluation/protocols.py
      - pipeline/evaluation/score_files.py
      - pipeline/evaluation/scoring.py
      - pipeline/geometry/bundle.py
      - pipeline/geometry/camera.py
      - pipeline/geometry/motion.py
      - pipeline/geometry/resize.py
      - pipeline/geometry/tracking.py
      - pipeline/inference/cloud.py
      - pipeline/inference/network_input.py
      - pipeline/inference/prediction.py
      - pipeline/inference/predictor.py
      - pipeline/inference/preview.py
      - pipeline/inference/upsample.py
      - pipeline/models/blocks.py
      - pipeline/models/card.py
      - pipeline/models/depth.py
      - pipeline/models/dinov2.py
      - pipeline/models/guided_decoder.py
      - pipeline/models/head.py
      - pipeline/models/layout.py
      - pipeline/models/pretrained.py
      - pipeline/models/pyramid_decoder.py
      - pipeline/models/resnet.py
      - pipeline/models/saved.py
      - pipeline/models/scale.py
      - pipeline/models/searched.py
      - pipeline/report/charts.py
      - pipeline/report/gallery.py
      - pipeline/report/page.py
      - pipeline/report/pictures.py
      - pipeline/report/search.py
      - pipeline/report/sheet.py
      - pipeline/report/templates/ablation.html
      - pipeline/report/templates/base.html
      - pipeline/report/templates/clouds.js
      - pipeline/report/templates/page.css
      - pipeline/report/templates/parts.html
      - pipeline/report/templates/report.html
      - pipeline/report/templates/scores.html
      - pipeline/report/templates/search.html
      - pipeline/runtime/device.py
      - pipeline/runtime/files.py
      - pipeline/runtime/progress.py
      - pipeline/runtime/settings.py
      - pipeline/search/plots.py
      - pipeline/stages/report.py
    outs:
      # It shows frames of the user's data. Out of the cache and ignored by git, it is never pushed.
      - reports/index.html:
          cache: false

plots:
  - reports/stage1/curves.csv: {x: step, y: total, y_label: loss, title: Stage 1 loss}
  - reports/stage2/curves.csv: {x: step, y: total, y_label: loss, title: Stage 2 loss}
  - reports/stage3/curves.csv: {x: step, y: total, y_label: loss, title: Stage 3 loss}
