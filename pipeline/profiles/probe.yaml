# A short training on rendered pairs alone, to measure what a generator teaches.
render:
  synthetic: {count: 400}
  clips: null
stage1: {video: none, synthetic: synthetic, steps: 500, batch: 8}
stage2: {video: none, synthetic: none, steps: 0}
stage3: {head: none, source: none}
searched: []
lessons: {video: none}
