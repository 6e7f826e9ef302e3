# Every measurement, read in the T-pose. docs/measurements.md explains the fields, and its table is made from this file.
parts:
  head: {joints: [head]}
  neck: {joints: [head, neck, spine3, left_collar, right_collar]}
  trunk: {joints: [pelvis, spine1, spine2, spine3, neck, left_collar, right_collar, left_hip, right_hip]}
  ribcage: {joints: [spine1, spine2, spine3, left_collar, right_collar], without: [left_nipple, right_nipple], radius: 0.06}
  left_arm: {joints: [left_shoulder, left_elbow, left_wrist]}
  left_leg: {joints: [left_hip, left_knee, left_ankle], side: left}

measurements:
  # The patent's eight, with the tailor's hip in place of its own.
  height:
    description: Top of the head to the sole of the left heel
    kind: length
    points: [head_top, left_heel]
    along: y
    aliases: [stature, body_height]
    ansur: [stature]
  crotch_height:
    description: Crotch to the sole of the left heel
    kind: length
    points: [crotch, left_heel]
    along: y
    aliases: [inside_leg]
    ansur: [crotchheight]
  arm_span:
    description: Middle fingertip to middle fingertip
    kind: length
    points: [left_fingertip, right_fingertip]
    along: x
    aliases: [span, wingspan]
    ansur: [span]
  arm_length:
    description: Shoulder point to middle fingertip
    kind: length
    points: [left_acromion, left_fingertip]
    ansur: [acromionradialelength, radialestylionlength, handlength]
    ansur_differs: three segments of a hanging arm
  chest:
    description: Girth at the nipples
    kind: girth
    points: [right_nipple]
    part: trunk
    aliases: [bust]
    ansur: [chestcircumference]
  waist:
    description: Girth at the navel
    kind: girth
    points: [navel]
    part: trunk
    ansur: [waistcircumference]
  hip:
    description: Girth at the fullest part of the buttocks
    kind: girth
    points: [left_buttock]
    part: trunk
    aliases: [hips, buttock, seat]
    ansur: [buttockcircumference]
  thigh:
    description: Girth of the left thigh just under the buttock
    kind: girth
    points: [left_thigh]
    part: left_leg
    ansur: [thighcircumference]

  # The patent's own hip, and its five extensions.
  hip_at_crotch:
    description: Girth round both legs at the crotch, which the patent calls the hip
    kind: girth
    points: [crotch]
    part: trunk
  hip_width:
    description: Breadth at the level of the hip girth
    kind: extent
    points: [left_buttock]
    part: trunk
    along: x
    aliases: [hip_breadth]
    ansur: [hipbreadth]
    ansur_differs: callipers, heels together
  waist_width:
    description: Breadth at the navel
    kind: extent
    points: [navel]
    part: trunk
    along: x
    aliases: [waist_breadth]
    ansur: [waistbreadth]
  thigh_length:
    description: Trochanter to the outer side of the knee
    kind: length
    points: [left_trochanter, left_knee_side]
    along: y
    ansur: [trochanterionheight, -lateralfemoralepicondyleheight]
    ansur_differs: bony points found by touch
  upper_arm_length:
    description: Shoulder point to elbow
    kind: length
    points: [left_acromion, left_elbow]
    ansur: [acromionradialelength]
    ansur_differs: hanging arm
  shoulder_width:
    description: Shoulder point to shoulder point, straight
    kind: length
    points: [left_acromion, right_acromion]
    aliases: [shoulder_breadth]
    ansur: [biacromialbreadth]
    ansur_differs: hanging arms

  # After ISO 8559-1, as far as the T-pose allows.
  head:
    description: Girth above the brows and round the back of the head
    kind: girth
    points: [forehead, occiput]
    part: head
    ansur: [headcircumference]
  neck:
    description: Girth under the larynx, square to the neck
    kind: girth
    points: [throat]
    normal: [0, 1, 0.4]
    part: neck
    ansur: [neckcircumference]
  underbust:
    description: Girth of the ribs under the breasts
    kind: girth
    points: [underbust]
    part: ribcage
    aliases: [under_bust]
  upper_arm:
    description: Girth midway between shoulder and elbow
    kind: girth
    points: [left_biceps]
    normal: x
    part: left_arm
    aliases: [biceps, bicep]
    ansur: [bicepscircumferenceflexed]
    ansur_differs: muscle flexed
  forearm:
    description: Girth at the fullest part of the forearm
    kind: girth
    points: [left_forearm]
    normal: x
    part: left_arm
    ansur: [forearmcircumferenceflexed]
    ansur_differs: muscle flexed
  wrist:
    description: Girth at the wrist bones
    kind: girth
    points: [left_wrist]
    normal: x
    part: left_arm
    ansur: [wristcircumference]
  knee:
    description: Girth at the middle of the kneecap
    kind: girth
    points: [left_kneecap]
    part: left_leg
    ansur: [lowerthighcircumference]
    ansur_differs: above the kneecap
  calf:
    description: Girth at the fullest part of the calf
    kind: girth
    points: [left_calf]
    part: left_leg
    ansur: [calfcircumference]
  ankle:
    description: Girth at the narrowest part of the leg, above the ankle bones
    kind: girth
    points: [left_ankle]
    part: left_leg
    ansur: [anklecircumference]
  back_length:
    description: Nape to the back of the waist, along the spine
    kind: length
    points: [spine_line]
    ansur: [waistbacklength]
    ansur_differs: ends level with the navel
  crotch_length:
    description: Navel to the back of the waist, between the legs
    kind: length
    points: [crotch_line]
    ansur: [crotchlengthomphalion]
    ansur_differs: a taut tape, which presses in
  chest_depth:
    description: Front to back at the nipples
    kind: extent
    points: [right_nipple]
    part: trunk
    along: z
    ansur: [chestdepth]
  waist_depth:
    description: Front to back at the navel
    kind: extent
    points: [navel]
    part: trunk
    along: z
    ansur: [waistdepth]
    ansur_differs: in the groove of the spine
  hip_depth:
    description: Front to back at the level of the hip girth
    kind: extent
    points: [left_buttock]
    part: trunk
    along: z
    ansur: [buttockdepth]
    ansur_differs: callipers, beside the midline
  nape_height:
    description: Nape to the sole
    kind: length
    points: [nape, left_heel]
    along: y
    ansur: [cervicaleheight]
  chest_height:
    description: Nipple to the sole
    kind: length
    points: [right_nipple, left_heel]
    along: y
    ansur: [chestheight]
  waist_height:
    description: Navel to the sole
    kind: length
    points: [navel, left_heel]
    along: y
    ansur: [waistheightomphalion]
  knee_height:
    description: Middle of the kneecap to the sole
    kind: length
    points: [left_kneecap, left_heel]
    along: y
    ansur: [kneeheightmidpatella]
    ansur_differs: a bony point found by touch
  forearm_length:
    description: Elbow to wrist
    kind: length
    points: [left_elbow, left_wrist]
    ansur: [radialestylionlength]
    ansur_differs: bony points found by touch
  hand_length:
    description: Wrist to middle fingertip
    kind: length
    points: [left_wrist, left_fingertip]
    along: x
    ansur: [handlength]
    ansur_differs: from the tip of the radius
  foot_length:
    description: Back of the heel to the longest toe
    kind: length
    points: [left_heel_back, left_toe_tip]
    along: z
    ansur: [footlength]
  volume:
    description: Volume inside the skin
    kind: volume
  mass:
    description: Volume times one density for everyone
    kind: volume
    density: 1030
    aliases: [weight, body_mass, body_weight]
    ansur: [weightkg]
