# What `fleshfit download` fetches: files on GitHub, pinned by commit and SHA-256.
- repository: senihberkay/US-Army-ANSUR-II
  commit: da756f4cf2561eb049459232f5fe376f214f8c0a
  terms: ANSUR II, released to the public without limit by the US Army
  files:
    ansur2/ANSUR_II_FEMALE_Public.csv:
      path: ANSUR II FEMALE Public.csv
      sha256: ed7e800aa97a4d42f8286b988be2fe1883a2e789588169db959864b707d1757a
    ansur2/ANSUR_II_MALE_Public.csv:
      path: ANSUR II MALE Public.csv
      sha256: 0547aea0170e5293de519389981135e75803f02e6d40c77ace740decc0caac64
- repository: facebookresearch/fairmotion
  commit: e400e564deac93bb74ffecd9c366d76b3406e217
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/01_01_forward_jumps.bvh:
      path: tests/data/01_01.bvh
      sha256: 1d9ee909452ee62784306545cf1fcd634243db1173e0c90cecbed793e50361a8
- repository: CreativeInquiry/BVH-Examples
  commit: ca21500ef95872c8e3a275c5dd3a74900d36293d
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/05_20_dance.bvh:
      path: example-processing-alternate/stefang_MocapBVH/data/05_20-mb.bvh
      sha256: 29740d08215d86824c767fcf974a274801500251039dc917f030474b7664f1a8
- repository: VictorS-67/pybvh
  commit: 22a3b51f58e361ee6ac20731a567e0f89dc6aff5
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/12_01_walk.bvh:
      path: bvh_data/cmu_12_01_walk.bvh
      sha256: 14b0b93891225d3589c6e495a901d388952ab078776adff6c5d10b09c7416d88
- repository: yuki-koyama/bvh11
  commit: c9072174fe89e0bf9776a092179b464ea39975e5
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/131_03_hop.bvh:
      path: resources/131_03.bvh
      sha256: f8b19d31da5d596e523c9bab7ace69756afd02c38f61e5cac3141e5b579dbb4a
- repository: jaanga/cookbook
  commit: 87b8826d2367248bd7a88d083d5531017a216e97
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/13_32_forward_jump.bvh:
      path: bvh-reader/bvh-cmu-daz/13_32.bvh
      sha256: 778be2ecc7c8e5f5493aa53de03a61fc801d9945a6353cf0bc7129cb9e316892
    motions/16_36_run.bvh:
      path: bvh-reader/bvh-cmu-daz/16_36.bvh
      sha256: 75b289d88103566c5700be98894e620040033ac494100214b235da4d636b5733
- repository: facebookresearch/AnimatedDrawings
  commit: 74ee7f0039adab0c6c6ebfcb2f9bac9c218e6747
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/jumping_jacks.bvh:
      path: examples/bvh/cmu1/jumping_jacks.bvh
      sha256: c230f4839660f26481b5b7d015770117d38b6dff018446d421cb842e9303c7c8
- repository: papagina/Auto_Conditioned_RNN_motion
  commit: fbb7f6414035fc5c6752e1c21b8d8c1f777b0eb8
  terms: Motion from mocap.cs.cmu.edu (funded by NSF EIA-0196217), free to use in research and products
  files:
    motions/martial_05.bvh:
      path: train_data_bvh/martial/05.bvh
      sha256: 62360d44e070765cc5e6f02769adfebec13ecc0079ce95e29926433471dae313
- repository: facebookresearch/AnimatedDrawings
  commit: 74ee7f0039adab0c6c6ebfcb2f9bac9c218e6747
  terms: Dance motion by Meta, MIT licence
  files:
    motions/rokoko_mixamo_names_dance.bvh:
      path: examples/bvh/rokoko/jesse_dance.bvh
      sha256: 37a18f9e59168b14b1567dc16b75b5092b75fe91ef1417e50b742c37fcef02c9
- repository: nkolot/SPIN
  commit: 2476c436013055be5cb3905e4e4ecfa86966fac3
  terms: OpenPose sample from SPIN, under its BSD-style licence
  files:
    openpose/body25_hands_face_v1.2.json:
      path: examples/im1010_openpose.json
      sha256: 3baca7c10cb13cdacb0d108828021b81febbc483436318927b4bec6466414483
- repository: AmitMY/pose-format
  commit: 4a0712ec631f03137052c99bf63e75df5eaa42c6
  terms: OpenPose sample from pose-format, MIT licence
  files:
    openpose/body25_hands_face_v1.3.json:
      path: sample-data/json/video_000000000000_keypoints.json
      sha256: 1036d5706eb55f4fc9549bcea60e9ec2e263b440f8ef46c300a62a79e30071d0
- repository: perfanalytics/pose2sim
  commit: ac078342c8d52a6bcef0166507f41aabe0b18b9f
  terms: OpenPose samples from Pose2Sim, BSD-3-Clause licence
  files:
    openpose/no_people.json:
      path: Pose2Sim/S01_Demo_SingleTrial/pose/cam03_json/del_000000_0.json
      sha256: 95a9d0fcda0c5f3817419a3a9dd9335af8e9af4878539c57e8fa1e806363c4c1
    openpose/two_people_body25b.json:
      path: Pose2Sim/S01_Demo_SingleTrial/pose/cam01_json/cam01.0000.json
      sha256: 6039f73b942b228b90da8a34e0ae0e4df94c652ab4213be40959a07a247d8d6b
- repository: hubmapconsortium/ccf-3d-reference-object-library
  commit: f1a3a63f110e27ff0736047d52d04dba5d3087f9
  terms: Visible Human female skin by HuBMAP, CC BY 4.0
  files:
    scans/VH_F_Skin.glb:
      path: VH_Female/v1.1/VH_F_Skin.glb
      sha256: 5de3afdd679a65da7f7334f23eb1fd999c11cf2b4e9d84019370fac51e3b8ede
- repository: pkudzia/Paper-BodySegmentParameter
  commit: f141d7a8552a2155d8fc0dc795d71c7968c34666
  terms: Kinect scan by Pawel Kudzia, MIT licence
  files:
    scans/kinect_tpose_segments/1_Ab.stl:
      path: MATLAB Files/Example_STL1/1_Ab.stl
      sha256: 0d3f37d31992d588031ef76797e0e929962b29eaa82278923309e0b028aa1b8f
    scans/kinect_tpose_segments/1_Head.stl:
      path: MATLAB Files/Example_STL1/1_Head.stl
      sha256: 5644568bab31a11017180918e3ca3854f1e809397cec99e8804ed43d5c74c071
    scans/kinect_tpose_segments/1_LeftArm.stl:
      path: MATLAB Files/Example_STL1/1_LeftArm.stl
      sha256: 17198543179e222ba1d9fe2b26806cf7684cb0b20b96b275db0d584f9b21a5d9
    scans/kinect_tpose_segments/1_LeftFoot.stl:
      path: MATLAB Files/Example_STL1/1_LeftFoot.stl
      sha256: 43fd04ff25c663824e5a8bcc1f76c52f1efb25ee689c86ddf75e9a41790d75b6
    scans/kinect_tpose_segments/1_LeftForearm.stl:
      path: MATLAB Files/Example_STL1/1_LeftForearm.stl
      sha256: 469c0b021aba99cf9edf06fc917935b45934523bdc2731b7813c5f6d836da9a7
    scans/kinect_tpose_segments/1_LeftHand.stl:
      path: MATLAB Files/Example_STL1/1_LeftHand.stl
      sha256: 9fefbb9a7d7e2c7419d0c002b0104defe4c184430c51308930b80e2e68199315
    scans/kinect_tpose_segments/1_LeftShank.stl:
      path: MATLAB Files/Example_STL1/1_LeftShank.stl
      sha256: ccb77dbf0272cb21206e81ed8ff56d1ef908c5a835a4b162438eacb55fe7f001
    scans/kinect_tpose_segments/1_LeftThigh.stl:
      path: MATLAB Files/Example_STL1/1_LeftThigh.stl
      sha256: 0dad8c7d60d65c30e6ca338842f0ce84d36f5646cdd4cf7302e833f51d62203d
    scans/kinect_tpose_segments/1_Pelvis.stl:
      path: MATLAB Files/Example_STL1/1_Pelvis.stl
      sha256: 6e22d2434a5a0dba8c3462b28c4e58af1dae66eb23658c8def759799de8ecc20
    scans/kinect_tpose_segments/1_RightArm.stl:
      path: MATLAB Files/Example_STL1/1_RightArm.stl
      sha256: d74a804b7129cdeb2092f87919bcfd7a0f1cb820529a4df12b3807dde9b89386
    scans/kinect_tpose_segments/1_RightFoot.stl:
      path: MATLAB Files/Example_STL1/1_RightFoot.stl
      sha256: bcd48c4bc41af22df6625d5b20756bcf9e6d6ae55563f19a0ec0e3d2e8057691
    scans/kinect_tpose_segments/1_RightForearm.stl:
      path: MATLAB Files/Example_STL1/1_RightForearm.stl
      sha256: 427e07fc7a79f408fe93687aef1976a28f20c6b4c3da45fc5bbf3498646df600
    scans/kinect_tpose_segments/1_RightHand.stl:
      path: MATLAB Files/Example_STL1/1_RightHand.stl
      sha256: d76d7068ab2f5da730b856364fdaaf74f2f7f077dec35f85493c3f9848767a1e
    scans/kinect_tpose_segments/1_RightShank.stl:
      path: MATLAB Files/Example_STL1/1_RightShank.stl
      sha256: 841625cba75c149fefd597a62dfd845172b5bbbb69ae79562bd68bfb0fccfc3b
    scans/kinect_tpose_segments/1_RightThigh.stl:
      path: MATLAB Files/Example_STL1/1_RightThigh.stl
      sha256: 90d2b4bd330b4e286196d2ecbfe96b3bcb2f4c4ce7a1f30e1d31a239fd257e09
    scans/kinect_tpose_segments/1_UpperTorso.stl:
      path: MATLAB Files/Example_STL1/1_UpperTorso.stl
      sha256: 8831a5f493448ed993d52ecd17e49dabc6edc948c66eb22af0030254b54df1a5
    scans/kinect_tpose.ply:
      joined_from: scans/kinect_tpose_segments
      sha256: 8e60d9a2d89c3a83c712052fac739214d0b75bcf8a95f13a777db091502a8e44
- repository: progressneverstops/lhp-design-system
  commit: cd65475cf51bcb4ee7ee5cc5c29530747a8576fd
  terms: Male base mesh by ferrumiron6 on Sketchfab, CC BY 4.0
  files:
    scans/male_base.glb:
      path: ui-components/3d-body-visualizer/assets/meshes/human_body_base_mesh_male.glb
      sha256: 2f581ef48efaab42ca4958446dff600c4ccbc08b3ace036ae9beb5c203845201
