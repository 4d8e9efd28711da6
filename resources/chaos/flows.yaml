# Ordinary differential equations. An entity's first regime is the paper's. A description must not give an answer away.
entities:
  lorenz63:
    name: the Lorenz-63 system
    description: A three-mode model of a fluid layer that is heated from below.
    equations: [dx/dt = σ*(y - x), dy/dt = x*(ρ - z) - y, dz/dt = x*y - β*z]
    parameters: {σ: 10, β: 8/3}
    cues: [Nonlinear]
    check: {starts: [[1, 1, 1], [-8, 3, 40]], time: 500}
    regimes:
      rho28: {parameters: {ρ: 28}, table: strange}
      rho45: {parameters: {ρ: 45}, table: strange}
      rho10: {parameters: {ρ: 10}, table: steady}
      rho0.5: {parameters: {ρ: 0.5}, table: steady}
      rho350: {parameters: {ρ: 350}, table: periodic, check: {time: 200}}

  lorenz84:
    name: the Lorenz-84 model
    description: A westerly current in the atmosphere, and the two phases of the waves that ride on it.
    equations: [dX/dt = -Y^2 - Z^2 - a*X + a*F, dY/dt = X*Y - b*X*Z - Y + G, dZ/dt = b*X*Y + X*Z - Z]
    parameters: {a: 0.25, b: 4, G: 1}
    cues: [Nonlinear, LorenzLike]
    check: {starts: [[1, 1, 1], [2, -1, 0]]}
    regimes:
      F8: {parameters: {F: 8}, table: strange}
      F1: {parameters: {F: 1}, table: steady}
      F6: {parameters: {F: 6}, table: periodic}

  lorenz96:
    name: the Lorenz-96 model
    description: A weather variable at 40 sites around a circle of latitude, under constant forcing.
    equations: ["dx[i]/dt = (x[i+1] - x[i-2])*x[i-1] - x[i] + F"]
    cues: [Nonlinear, LorenzLike, Complex]
    check: {sites: 40, starts: [[F + 0.1, F - 0.3, F]], time: 100}
    regimes:
      F8: {parameters: {F: 8}, table: strange}
      F10: {parameters: {F: 10}, table: strange}
      F0.5: {parameters: {F: 0.5}, table: steady}
      F0.2: {parameters: {F: 0.2}, table: steady}

  rossler:
    name: the Rössler system
    description: Three equations with a single product term.
    equations: [dx/dt = -y - z, dy/dt = x + a*y, dz/dt = b + z*(x - c)]
    parameters: {a: 0.2, b: 0.2}
    cues: [Nonlinear, Fractal]
    check: {starts: [[1, 1, 1], [-3, 2, 0]]}
    regimes:
      c5.7: {parameters: {c: 5.7}, table: strange}
      c2.5: {parameters: {c: 2.5}, table: periodic}
      c3.5: {parameters: {c: 3.5}, table: periodic}

  chen_system:
    name: the Chen system
    description: Three equations with two product terms, first found in feedback control.
    equations: [dx/dt = a*(y - x), dy/dt = (c - a)*x - x*z + c*y, dz/dt = x*y - b*z]
    parameters: {a: 35, b: 3}
    cues: [Nonlinear, LorenzLike]
    check: {starts: [[1, 1, 1], [-10, 0, 37]], time: 200}
    regimes:
      c28: {parameters: {c: 28}, table: strange}
      c24: {parameters: {c: 24}, table: strange}
      c10: {parameters: {c: 10}, table: steady}

  chua_circuit:
    name: Chua's circuit
    description: Two capacitors, a coil and a diode with a kinked response, started near the origin.
    equations:
      - h = m1*x + (m0 - m1)*(abs(x + 1) - abs(x - 1))/2
      - dx/dt = α*(y - x - h)
      - dy/dt = x - y + z
      - dz/dt = -β*y
    parameters: {β: 28, m0: -8/7, m1: -5/7}
    cues: [Nonlinear, Fractal]
    check: {starts: [[0.1, 0, 0], [-0.2, 0.1, 0]], time: 500}
    regimes:
      alpha15.6: {parameters: {α: 15.6}, table: strange}
      alpha8: {parameters: {α: 8}, table: steady}

  rikitake_dynamo:
    name: the Rikitake dynamo
    description: Two coupled discs, as a model of the Earth's magnetic field.
    equations: [dx/dt = -μ*x + y*z, dy/dt = -μ*y + (z - a)*x, dz/dt = 1 - x*y]
    cues: [Nonlinear]
    check: {starts: [[1, 0, 0.5], [-2, 1, 3]]}
    regimes:
      mu0.5: {parameters: {μ: 0.5, a: 0.75}, table: strange}
      mu2: {parameters: {μ: 2, a: 5}, table: strange}

  hindmarsh_rose:
    name: the Hindmarsh–Rose neuron
    description: A membrane voltage with one fast and one slow current, under a constant input I.
    equations: [dx/dt = y - x^3 + 3*x^2 - z + I, dy/dt = 1 - 5*x^2 - y, dz/dt = r*(4*(x + 1.6) - z)]
    parameters: {r: 0.006}
    cues: [Nonlinear]
    check: {starts: [[-1, -5, 3], [1, 0, 2]], time: 10000}
    regimes:
      I3.25: {parameters: {I: 3.25}, table: strange}
      I0.5: {parameters: {I: 0.5}, table: steady}
      I2: {parameters: {I: 2}, table: periodic}

  duffing:
    name: the Duffing oscillator
    description: A damped particle in a double well, shaken with amplitude γ, and started at rest in one well.
    equations: [dv/dt = -δ*v + x - x^3 + γ*cos(ω*t), dx/dt = v]
    parameters: {δ: 0.2, ω: 1}
    cues: [Nonlinear, Fractal]
    check: {starts: [[0, 1], [0, -1]]}
    regimes:
      gamma0.3: {parameters: {γ: 0.3}, table: strange}
      gamma0.05: {parameters: {γ: 0.05}, table: periodic}
      gamma0: {parameters: {γ: 0}, table: steady}

  driven_pendulum:
    name: the damped, driven pendulum
    description: A pendulum with friction, pushed by a sinusoidal torque of amplitude A.
    equations: [dv/dt = -β*v - sin(θ) + A*cos(ω*t), dθ/dt = v]
    parameters: {β: 0.5, ω: 0.7}
    cues: [Nonlinear]
    check: {starts: [[0, 0.2], [1, 2]]}
    regimes:
      A0.2: {parameters: {A: 0.2}, table: periodic}
      A1.2: {parameters: {A: 1.2}, table: strange}
      A0: {parameters: {A: 0}, table: steady}

  double_pendulum:
    name: the frictionless double pendulum
    description: Two equal masses on rods of unit length, one hanging from the other, at angles a and b.
    equations:
      - D = 3 - cos(2*(a - b))
      - da/dt = u
      - db/dt = w
      - du/dt = (-3*g*sin(a) - g*sin(a - 2*b) - 2*sin(a - b)*(w^2 + u^2*cos(a - b)))/D
      - dw/dt = 2*sin(a - b)*(2*u^2 + 2*g*cos(a) + w^2*cos(a - b))/D
    parameters: {g: 9.81}
    cues: [Nonlinear]
    check: {time: 300}
    regimes:
      # The release gives it a strange attractor. It conserves energy, so it has no attractor at all.
      high: {when: with both rods let go at 120°, table: conservative chaos, check: {starts: [[2*π/3, 2*π/3, 0, 0]]}}
      low: {when: with both rods let go at 10°, table: quasi-periodic, check: {starts: [[π/18, π/18, 0, 0]]}}

  shm:
    name: the simple harmonic oscillator
    description: A mass on an ideal spring, set in motion.
    equations: [dx/dt = v, dv/dt = -ω^2*x]
    parameters: {ω: 1}
    table: periodic
    check: {starts: [[1, 0]]}

  damped_oscillator:
    name: the damped harmonic oscillator
    description: A mass on an ideal spring, with damping ratio ζ, set in motion.
    equations: [dx/dt = v, dv/dt = -2*ζ*ω*v - ω^2*x]
    parameters: {ω: 1}
    check: {starts: [[1, 0]], time: 200}
    regimes:
      zeta0.2: {parameters: {ζ: 0.2}, table: steady}
      zeta2: {parameters: {ζ: 2}, table: steady}
      zeta0: {parameters: {ζ: 0}, table: periodic}
      # Orbits separate exponentially, but spiral out for ever. This is the counterexample to "sensitive, so chaotic".
      negative: {parameters: {ζ: -0.2}, table: runaway, facts: {PointUnpredictable: disputed, StatPredictable: disputed}}

  vdp:
    name: the Van der Pol oscillator
    description: A valve circuit whose damping is negative at small amplitudes.
    equations: [dx/dt = v, dv/dt = μ*(1 - x^2)*v - x]
    cues: [Nonlinear]
    check: {starts: [[0.1, 0], [3, 3]], time: 500}
    regimes:
      mu1: {parameters: {μ: 1}, table: periodic}
      mu5: {parameters: {μ: 5}, table: periodic}

  brusselator:
    name: the Brusselator
    description: Two concentrations in a well-stirred autocatalytic reaction.
    equations: [dx/dt = A - (B + 1)*x + x^2*y, dy/dt = B*x - x^2*y]
    parameters: {A: 1}
    cues: [Nonlinear]
    check: {starts: [[1, 1], [3, 4]], time: 500}
    regimes:
      B2.5: {parameters: {B: 2.5}, table: periodic}
      B4: {parameters: {B: 4}, table: periodic}
      B1.5: {parameters: {B: 1.5}, table: steady}

  oregonator:
    name: the Oregonator
    description: Three concentrations in a well-stirred Belousov–Zhabotinsky reaction.
    equations: [dx/dt = (q*y - x*y + x*(1 - x))/ε, dy/dt = (-q*y - x*y + f*z)/δ, dz/dt = x - z]
    parameters: {ε: 0.1, δ: 0.001, q: 0.002}
    cues: [Nonlinear]
    check: {starts: [[0.1, 0.1, 0.1]], time: 200}
    regimes:
      # The release calls this regime chaotic. Its trajectories end on a limit cycle.
      f1.3: {parameters: {f: 1.3}, table: periodic}
      f3: {parameters: {f: 3}, table: steady}

  fitzhugh_nagumo:
    name: the FitzHugh–Nagumo neuron
    description: A membrane voltage and a slow recovery variable, under a constant input I.
    equations: [dv/dt = v - v^3/3 - w + I, dw/dt = ε*(v + a - b*w)]
    parameters: {ε: 0.08, a: 0.7, b: 0.8}
    cues: [Nonlinear]
    check: {starts: [[0, 0], [-2, 1]]}
    regimes:
      I0.5: {parameters: {I: 0.5}, table: periodic}
      I0: {parameters: {I: 0}, table: steady}
      I2: {parameters: {I: 2}, table: steady}

  lotka_volterra:
    name: the Lotka–Volterra model
    description: One population of prey and one of predators, both present at the start.
    equations: [dx/dt = α*x - β*x*y, dy/dt = δ*x*y - γ*y]
    parameters: {α: 1, β: 0.5, γ: 2, δ: 0.5}
    table: periodic
    cues: [Nonlinear]
    check: {starts: [[2, 1], [5, 3]], time: 500}
