# The truth tables that the systems share. A regime names one, and may change single values in `facts`.
tables:
  strange:
    Chaotic: yes
    Deterministic: yes
    PosLyap: yes
    Sensitive: yes
    StrangeAttr: yes
    PointUnpredictable: yes
    StatPredictable: yes
    QuasiPeriodic: no
    Random: no
    FixedPointAttr: no
    Periodic: no
  conservative chaos:
    Chaotic: yes
    Deterministic: yes
    PosLyap: yes
    Sensitive: yes
    StrangeAttr: no
    PointUnpredictable: yes
    StatPredictable: yes
    QuasiPeriodic: no
    Random: no
    FixedPointAttr: no
    Periodic: no
  periodic:
    Chaotic: no
    Deterministic: yes
    PosLyap: no
    Sensitive: no
    StrangeAttr: no
    PointUnpredictable: no
    StatPredictable: yes
    QuasiPeriodic: no
    Random: no
    FixedPointAttr: no
    Periodic: yes
  quasi-periodic:
    Chaotic: no
    Deterministic: yes
    PosLyap: no
    Sensitive: no
    StrangeAttr: no
    PointUnpredictable: no
    StatPredictable: yes
    QuasiPeriodic: yes
    Random: no
    FixedPointAttr: no
    Periodic: no
  steady:
    Chaotic: no
    Deterministic: yes
    PosLyap: no
    Sensitive: no
    StrangeAttr: no
    PointUnpredictable: no
    StatPredictable: yes
    QuasiPeriodic: no
    Random: no
    FixedPointAttr: yes
    Periodic: no
  noisy:
    Chaotic: no
    Deterministic: no
    PosLyap: no
    Sensitive: no
    StrangeAttr: no
    PointUnpredictable: yes
    StatPredictable: yes
    QuasiPeriodic: no
    Random: yes
    FixedPointAttr: no
    Periodic: no
  runaway:
    Chaotic: no
    Deterministic: yes
    PosLyap: yes
    Sensitive: yes
    StrangeAttr: no
    PointUnpredictable: yes
    StatPredictable: no
    QuasiPeriodic: no
    Random: no
    FixedPointAttr: no
    Periodic: no
