<?xml version="1.0"?>
<robot name="arm">
  <mujoco><compiler discardvisual="false" fusestatic="false"/></mujoco>
  <material name="orange"><color rgba="0.95 0.45 0.1 1"/></material>
  <material name="grey"><color rgba="0.3 0.3 0.33 1"/></material>
  <link name="base">
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.11" length="0.06"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="turret">
    <visual>
      <origin xyz="0 0 0.05"/>
      <geometry><cylinder radius="0.07" length="0.1"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.14" rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="upper_arm">
    <visual>
      <origin xyz="0 0 0.2"/>
      <geometry><box size="0.07 0.08 0.4"/></geometry>
      <material name="orange"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.4" rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.05" length="0.12"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="forearm">
    <visual>
      <origin xyz="0 0 0.15"/>
      <geometry><box size="0.05 0.06 0.3"/></geometry>
      <material name="orange"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="hand">
    <visual>
      <origin xyz="0 0 0.02"/>
      <geometry><box size="0.05 0.12 0.04"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="left_finger">
    <visual>
      <origin xyz="0 0.01 0.04"/>
      <geometry><box size="0.02 0.015 0.08"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="right_finger">
    <visual>
      <origin xyz="0 -0.01 0.04"/>
      <geometry><box size="0.02 0.015 0.08"/></geometry>
      <material name="grey"/>
    </visual>
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="wrist_camera"/>
  <joint name="waist" type="continuous">
    <parent link="base"/>
    <child link="turret"/>
    <origin xyz="0 0 0.06"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.14"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="100" velocity="3"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.4"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="100" velocity="3"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/>
    <child link="hand"/>
    <origin xyz="0 0 0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="100" velocity="3"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="3"/>
  </joint>
  <joint name="other_finger" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.04"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.04" upper="0" effort="100" velocity="3"/>
    <mimic joint="grip" multiplier="-1"/>
  </joint>
  <joint name="camera_mount" type="fixed">
    <parent link="hand"/>
    <child link="wrist_camera"/>
    <origin xyz="-0.04 0 0.03" rpy="0 0 -1.5707963"/>
  </joint>
</robot>
