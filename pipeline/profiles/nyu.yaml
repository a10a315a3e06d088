# Searches and trains on the data set's own labels, and scores its test split. Stages 1 and 3 learn
# from the same labels, as a large model to compare with.
render: {synthetic: null, clips: null, unseen: null}
data:
  nyu_train: {kind: nyu, root: datasets/nyu, split: train}
  nyu_test: {kind: nyu, root: datasets/nyu, split: test}
network: {size: 288x224}
stage1: {video: none, synthetic: nyu_train, steps: 4000, camera_effects: false}
stage2: {video: none, synthetic: none, steps: 0}
stage3: {source: nyu_train, steps: 500, camera_effects: false}
lessons: {labelled: nyu_train, video: none}
search:
  candidates: 300
  parents: 4
  iterations: 20
  budget: {macs: 1G}
  trial: {steps: 400, size: 144x112, pictures: 1600}
  final: {steps: 2000, size: 224x160, pictures: 3000}
distil: {steps: 30000, batch: 16}
tests: [nyu_test]
