# Vertices of the open model. They are model-labelled: picked from the mesh's extremes and checked in pictures.
head_top: 881
forehead: 5215
occiput: 962
throat: 803
nape: 857
left_acromion: 7736
right_acromion: 1618
left_biceps: 7822
left_elbow: 9486
left_forearm: 9537
left_wrist: 9994
left_fingertip: 8233
right_fingertip: 2119
left_nipple: 7917
right_nipple: 1799
underbust: [4070, 4093]
navel: 4121
left_buttock: 10300
crotch: 4374
left_trochanter: 10372
left_thigh: 10339
left_kneecap: 10669
left_knee_side: 10694
left_calf: 10785
left_ankle: [11936, 10885]
left_heel: 12032
left_heel_back: 11727
left_toe_tip: 10981
# Lines along the middle of the body: from the nape to the back of the waist, and from there between the legs to the navel.
spine_line: [857, 1496, 1467, 1550, 1596, 3780, 1598, 1600, 3946, 3974, 4002, 4030, 4148, 4188]
crotch_line: [4188, 4195, 4387, 4205, 4215, 4223, 4232, 4241, 4250, 4259, 4267, 4376, 4374, 4372, 4370, 4347, 4341, 4335,
  4329, 4323, 4317, 4367, 4110, 4121]
