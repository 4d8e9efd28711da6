# The axioms of ChaosBench-Logic (Noel Thomas). No converse is assumed.
rules:
  - {if: Chaotic, then: [Deterministic, PosLyap, Sensitive, PointUnpredictable, StatPredictable]}
  - {if: QuasiPeriodic, then: Deterministic}
  - {if: Periodic, then: [Deterministic, not StrangeAttr]}
  - {if: FixedPointAttr, then: [Deterministic, not StrangeAttr]}
  - {exclusive: [Chaotic, QuasiPeriodic, Periodic, FixedPointAttr, Random]}
  - {exclusive: [Deterministic, Random]}
  # The release's code lacks these three. Its answers rely on them, and its tables satisfy them.
  - {if: PosLyap, then: Sensitive}
  - {if: Sensitive, then: PointUnpredictable}
  - {if: StrangeAttr, then: Chaotic}
