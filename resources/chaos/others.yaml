# Fields, delays and noise. These have no `check`, so their labels rest on the reasons given here.
entities:
  kuramoto_sivashinsky:
    name: the Kuramoto–Sivashinsky equation
    description: The wrinkling of a flame front, on a ring of length L.
    equations: [u_t + u_xx + u_xxxx + u*u_x = 0]
    cues: [Nonlinear, PDE, Complex]
    regimes:
      # The release has L = 32, among the lengths at which stable cells and waves come and go. Long rings are chaotic.
      L100: {parameters: {L: 100}, table: strange}
      L60: {parameters: {L: 60}, table: strange}
      # Below L = 2π every wave decays.
      L5: {parameters: {L: 5}, table: steady}
      L3: {parameters: {L: 3}, table: steady}

  sine_gordon:
    name: the sine–Gordon equation
    description: A chain of coupled pendulums in the continuous limit, with no friction and no forcing.
    equations: [u_tt - u_xx + sin(u) = 0]
    cues: [Nonlinear, PDE, Complex]
    # It is integrable. Whether a solution repeats depends on the solitons and breathers in it.
    table: quasi-periodic
    facts: {QuasiPeriodic: disputed, Periodic: disputed}

  mackey_glass:
    name: the Mackey–Glass equation
    description: A blood cell count whose production responds after a delay τ.
    equations: [dx/dt = β*x(t - τ)/(1 + x(t - τ)^n) - γ*x(t)]
    parameters: {β: 0.2, γ: 0.1, n: 10}
    cues: [Nonlinear, Complex]
    regimes:
      # The steady state gives way to a cycle near τ = 4.7, and period doubling ends in chaos just below 17.
      tau17: {parameters: {τ: 17}, table: strange}
      tau30: {parameters: {τ: 30}, table: strange}
      tau8: {parameters: {τ: 8}, table: periodic}
      tau2: {parameters: {τ: 2}, table: steady}

  stochastic_ou:
    name: the Ornstein–Uhlenbeck process
    description: A quantity that is pulled towards a level μ. W is a Wiener process.
    equations: [dx = -θ*(x - μ)*dt + σ*dW]
    parameters: {θ: 1, μ: 0}
    regimes:
      # Two paths under the same noise converge at the rate θ.
      sigma0.5: {parameters: {σ: 0.5}, table: noisy}
      sigma2: {parameters: {σ: 2}, table: noisy}
      sigma0.1: {parameters: {σ: 0.1}, table: noisy}
      sigma0: {parameters: {σ: 0}, table: steady}
