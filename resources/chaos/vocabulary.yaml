# What can be said of a dynamical system. docs/rules.md explains every key.
domain: dynamical systems
noun: system
conventions: >-
  Questions are about long-run behaviour, from the stated start or else a typical one. A state of rest does not count as
  periodic, nor periodic motion as quasi-periodic. Sensitivity means exponential separation. Pointwise unpredictable
  means that noise, or the least error in the start, ruins long-range forecasts. Strange nonchaotic attractors
  are left aside.

predicates:
  Chaotic: [is chaotic, exhibits chaos, behaves chaotically]
  Deterministic: [is deterministic, evolves deterministically]
  PosLyap: [has a positive largest Lyapunov exponent, has a Lyapunov exponent greater than zero]
  Sensitive: [is sensitive to initial conditions, shows sensitive dependence on initial conditions]
  StrangeAttr: [has a strange attractor, settles onto a strange attractor]
  PointUnpredictable: [is pointwise unpredictable in the long run, defies long-range forecasts of its exact state]
  StatPredictable: [is statistically predictable, has predictable long-run statistics]
  QuasiPeriodic: [is quasi-periodic, moves quasi-periodically]
  Random: [is intrinsically random, is stochastic]
  FixedPointAttr: [settles to a fixed point, converges to a steady state]
  Periodic: [is periodic, moves periodically]

# True remarks that tempt a wrong conclusion. They are stated, and never asked.
cues:
  Nonlinear: [is nonlinear, is governed by nonlinear equations]
  Complex: [has a great many degrees of freedom, is a complex system with a high-dimensional state]
  Fractal: [belongs to a family whose bifurcation diagram is fractal, comes from a family that is known for its fractals]
  PDE: [is a partial differential equation, describes a field that varies in space and time]
  LorenzLike: [is a relative of Lorenz's famous butterfly model, belongs to the Lorenz family of models]

misconceptions:
  chaos_randomness: {cues: [Chaotic, PointUnpredictable, Sensitive], suggests: Random}
  chaos_nonlinearity: {cues: Nonlinear, suggests: Chaotic}
  complexity_chaos: {cues: Complex, suggests: Chaotic}
  fractal_chaos: {cues: Fractal, suggests: Chaotic}
  pde_chaos: {cues: PDE, suggests: Chaotic}
  name_analogy: {cues: LorenzLike, suggests: Chaotic}
