# The pipeline's settings. Sections for the library hold its defaults; "ours" or "our choice" marks what the
# publications leave open. Lengths are metres unless a name says otherwise.

model_file: null  # your own SMPL, SMPL+H or SMPL-X file; null for the open model

scans:
  # fleshfit.pipeline.lab.settings.LabSettings; see docs/your-scans.md
  folder: scans
  results: results
  table: measurements.csv  # of known measurements, in the folder; optional
  table_use: constrain  # or compare, which leaves the fits free and reports their agreement with the table
  method: fast  # or patent
  unit: null  # m, cm, mm, in or unknown, for every scan; null finds it for each
  up: null  # such as z or -y; null finds it
  motion: jump  # jump, run, jumping_jacks, or a BVH or AMASS file
  joint_map: null  # for a BVH skeleton that is not recognised
  seconds: null  # of the motion; null for all
  exports: []  # animations: any of glb, pc2, vtu, gif
  workers: null  # local processes; null for one a core
  cluster: null  # a Dask scheduler's address

joints:
  # fleshfit.scan.joints.JointSettings: the views that notebook 02 sets beside the patent's. All are our choice.
  views: [1, 3, 5, 7, 9, 11]  # in view n the body is turned by (n - 1) x 30 degrees
  distance: 3.5  # m
  field_of_view: 37.0  # degrees
  min_confidence: 0.35
  max_error: 5.0  # px of 512; from this mean reprojection error on, views are rejected
  agree_sides: true  # mend views in which the network exchanged left and right
  fill_frame: true
  aim: true  # find the trunk in three views first

triangulation:
  # Notebook 02's study.
  seed: 0
  repeats: 20  # draws of noise for each joint
  noise: 2.0  # px on each axis, in the simulated detections

patent:
  # fleshfit.fit.patent.settings.PatentSettings. "Ours" marks what the patent leaves open.
  chamfer_weight: 5.0  # per mm (the units are ours)
  joint_weight: 100.0  # per mm
  angle_weight: 30000.0  # on radians
  measurement_weight: 10000000.0  # per square metre
  second_stage_factor: 0.01  # ours: multiplies joint_weight in the second half
  iterations: 100
  updates_per_iteration: 1  # ours: L-BFGS updates in each iteration
  learning_rate: 0.2
  patience: 5  # ours: iterations without a fall that end a stage
  components: 10
  points: 10000  # ours: kept by farthest-point sampling
  device: cpu
  # Ours. Scaled to sum to 1; a joint that is not listed gets 0.
  first_joint_weights: {nose: 0.5, ear: 0.5, neck: 1.0, shoulder: 1.0, elbow: 1.0, wrist: 1.0, knee: 1.0, ankle: 1.0, finger: 0.05, face: 0.1}
  second_joint_weights: {shoulder: 0.5, elbow: 2.0, wrist: 3.0, knee: 0.5, ankle: 0.5, finger: 0.2, face: 0.1}
  # Ours. Degrees from the T-pose: lower and upper about X, Y and Z, for the left side. Unlisted joints are held at 0.
  euler_limits:
    hip: [-130, 35, -45, 45, -25, 60]
    knee: [-5, 150, -15, 15, -8, 8]
    ankle: [-30, 50, -25, 25, -20, 20]
    foot: [-30, 15, -10, 10, -10, 10]
    spine1: [-20, 45, -15, 15, -15, 15]
    spine2: [-15, 25, -15, 15, -15, 15]
    spine3: [-15, 20, -15, 15, -10, 10]
    neck: [-30, 35, -35, 35, -20, 20]
    head: [-30, 25, -40, 40, -20, 20]
    collar: [-10, 10, -25, 20, -20, 35]
    shoulder: [-90, 90, -120, 45, -100, 90]
    elbow: [-90, 90, -150, 8, -15, 15]
    wrist: [-45, 45, -30, 30, -70, 70]
    hand: [-15, 15, -15, 15, -90, 20]
    finger: [-15, 15, -25, 25, -90, 20]
    jaw: [-2, 25, -3, 3, -3, 3]
    face: [-20, 20, -20, 20, -5, 5]

generation:
  # fit.from_measurements.settings.GenerationSettings (notebook 03); all but patent_* are our own choice
  height_range: [1.25, 2.25]  # m; a request outside these two ranges is impossible
  bmi_range: [13.5, 60.0]
  rarest: 1.0e-7  # so is a combination that fewer adults than this share would exceed
  height_spread: 1.7  # widens ANSUR II's spread of height for that judgement
  max_shape_distance: 12.0  # standard deviations from the mean shape
  expectation_slack: 0.3  # how closely what is not given follows its likeliest value
  tolerance: 1.0e-5
  max_iterations: 12
  patent_iterations: 60
  patent_learning_rate: 0.2
  patent_weight: 1.0e+7

fit:
  # fleshfit.fit.settings.FitSettings (all our own choice), and `backend` for the patent's recipe in notebook 04.
  backend: kdtree  # or pytorch3d, after `make pytorch3d`
  points: 40000  # of the scan, evenly spread
  components: null  # shape components; null for all
  iterations: 10  # of the fine stage, at most
  stiffness: 1.0e+9  # per m^4: weight of the squared distance, summed over the area, against the priors
  both_ways: 0.3  # weight of skin-to-scan distances beside scan-to-skin ones
  clear_clutter: true  # set aside floor, turntable, walls and separate objects
  offsets: true
  offset_smoothing: 6.0  # detail narrower than this many times the median distance is taken for noise
  poor_distance: 0.006  # m: a fit whose median distance is larger is poor
  poor_unexplained: 0.015  # and so is one that leaves this share of the scan far from the skin

motion:
  # fleshfit.motion.loading.MotionSettings; for recorded clips only
  cutoff_hz: 10.0  # motion at this frequency is halved, and jitter above it removed; null keeps all
  repair: true  # drop calibration poses, remove spikes and blend jumps
  up: null  # the file's up axis, such as z or -y; null finds it

material:
  # fleshfit.flesh.settings.MaterialSettings: what is not on the control points. All are our choice.
  sliding: 1.0  # the shear modulus of skin sliding over bone, as a multiple of mu
  density: 1000.0  # kg/m3
  damping_ratio: 0.15  # of the layer's lowest mode

simulation:
  # fleshfit.flesh.settings.SimulationSettings. All are our choice.
  frame_rate: 30.0  # of the animation
  steps_per_second: 120.0  # raised, if need be, to a multiple of the frame rate
  gravity: 9.81  # m/s2; only its change in the tissue's own frame acts
  spectral_radius: 0.7  # what a step keeps of a vibration far too fast for it
  tolerance: 0.05  # unbalanced force, as a share of the load
  max_iterations: 200  # before a step is cut in two
  max_cuts: 5  # halvings of one step, before the run stops
  solver: fast  # or reference: Newton's method on scikit-fem

layer:
  # fleshfit.flesh.layer.build.LayerSettings
  mesher: columns  # or tetgen, the paper's, which needs a skin that does not cross itself
  refinement: 0  # each step halves every edge, for 8 times the elements
  segments: 1  # elements through the thickness
  deep_segments: 2  # the same under the trunk and upper thighs
  radius_share: 0.7  # the cap on thickness, as a share of the distance to the bone
  min_edge_share: 0.06  # skin edges shorter than this share of it get no nodes; at 0 every vertex is a node

tissue:
  # fleshfit.tissue.default.TissueSettings
  method: regression  # or mahalanobis (the paper's), euclidean, nearest, mean
  references: null  # a reference file of your own
  with_shipped: true  # use the shipped synthetic subjects beside it
  far_distance_mm: 30.0  # a body farther than this from every reference is told so

tissue_study:
  # notebook 08, fleshfit.tissue.study.StudySettings; benchmarks/tissue.py simulates every case
  bodies: 30
  reference_counts: [4, 8, 16, 32]
  simulated_bodies: 1
  simulated_counts: [32]
  simulated_samplings: [greedy]
  simulated_methods: [mahalanobis, regression]

estimation:
  # fleshfit.tissue.estimation.settings.EstimationSettings; all values are our own choice
  cutoff_hz: 15.0  # poses and skin are both low-pass filtered here
  settling_seconds: 0.5  # simulated, but not compared
  pose_modes: 4  # skin offsets that follow this many components of the pose are not blamed on flesh
  error_length: 0.1  # m; errors nearer than this and than error_seconds count as one observation
  error_seconds: 0.1
  least_error: 0.0005  # m; no vertex is trusted further
  prior_width: 1.0  # scales the prior's deviations
  max_iterations: 15
  tolerance: 0.006  # stop when a step promises less than this share of the residual variance
  adjoint_tolerance: 0.02

estimation_study:
  # notebook 09_tissue_estimation
  seconds: 1.25
  iterations: 7
  noise_mm: 1.0
  seed: 0
