# Maps. An entity's first regime is the paper's; its two logistic maps are the first two regimes of one entity here.
entities:
  logistic:
    name: the logistic map
    description: A population's size, from one generation to the next.
    equations: [next x = r*x*(1 - x)]
    cues: [Nonlinear, Fractal]
    check: {starts: [[0.123], [0.71]], time: 100000}
    regimes:
      # The release gives r = 4 a strange attractor. The orbit fills an interval, which is no fractal.
      r4: {parameters: {r: 4}, table: strange, facts: {StrangeAttr: disputed}}
      r2.8: {parameters: {r: 2.8}, table: steady}
      r3.9: {parameters: {r: 3.9}, table: strange, facts: {StrangeAttr: disputed}}
      r3.2: {parameters: {r: 3.2}, table: periodic}
      r3.5: {parameters: {r: 3.5}, table: periodic}
      r3.83: {parameters: {r: 3.83}, table: periodic}

  henon:
    name: the Hénon map
    description: A quadratic map of the plane, started near the origin.
    equations: [next x = 1 - a*x^2 + y, next y = b*x]
    parameters: {b: 0.3}
    cues: [Nonlinear, Fractal]
    check: {starts: [[0, 0], [0.2, -0.1]], time: 100000}
    regimes:
      a1.4: {parameters: {a: 1.4}, table: strange}
      a1.2: {parameters: {a: 1.2}, table: strange}
      a0.6: {parameters: {a: 0.6}, table: periodic}
      a0.2: {parameters: {a: 0.2}, table: steady}

  ikeda_map:
    name: the Ikeda map
    description: Light that circles in an optical cavity, started near the origin.
    equations:
      - φ = 0.4 - 6/(1 + x^2 + y^2)
      - next x = 1 + u*(x*cos(φ) - y*sin(φ))
      - next y = u*(x*sin(φ) + y*cos(φ))
    cues: [Nonlinear, Fractal]
    check: {starts: [[0, 0], [0.1, -0.2]], time: 20000}
    regimes:
      u0.9: {parameters: {u: 0.9}, table: strange}
      u0.8: {parameters: {u: 0.8}, table: strange}
      u0.2: {parameters: {u: 0.2}, table: steady}

  bakers_map:
    name: the baker's map
    description: The unit square is stretched, cut in two and stacked.
    equations: [next x = 2*x mod 1, next y = (y + floor(2*x))/2]
    table: conservative chaos
    check: {starts: [[0.123, 0.456]], time: 2000}

  arnold_cat_map:
    name: Arnold's cat map
    description: An integer matrix that acts on the torus.
    equations: [next x = (2*x + y) mod 1, next y = (x + y) mod 1]
    table: conservative chaos
    check: {starts: [[0.123, 0.456]], time: 20000}

  standard_map:
    name: the standard map
    description: A rotor that is kicked with strength K, once per unit of time.
    equations: [next p = (p + K*sin(θ)) mod (2*π), next θ = (θ + p + K*sin(θ)) mod (2*π)]
    cues: [Nonlinear]
    check: {time: 20000}
    regimes:
      # At K = 1.5 the release has both Chaotic and QuasiPeriodic. Each holds, but of different orbits.
      sea: {when: at K = 1.5 from p = θ = 0.1, parameters: {K: 1.5}, table: conservative chaos, check: {starts: [[0.1, 0.1]]}}
      island:
        when: at K = 1.5 from p = 0 and θ = 3
        parameters: {K: 1.5}
        table: quasi-periodic
        check: {starts: [[0, 3]]}
      strong: {parameters: {K: 10}, table: conservative chaos, check: {starts: [[0.1, 0.1], [2, 4]]}}

  circle_map:
    name: the circle map
    description: A phase that advances by Ω each step, with a sinusoidal nudge of strength K.
    equations: [next θ = (θ + Ω + K/(2*π)*sin(2*π*θ)) mod 1]
    cues: [Fractal]
    check: {starts: [[0.1], [0.7]], time: 20000}
    regimes:
      golden: {parameters: {Ω: (sqrt(5) - 1)/2, K: 0.5}, table: quasi-periodic, cues: [Nonlinear]}
      rigid: {parameters: {Ω: (sqrt(5) - 1)/2, K: 0}, table: quasi-periodic}
      half: {parameters: {Ω: 0.5, K: 0.9}, table: periodic, cues: [Nonlinear]}
      locked: {parameters: {Ω: 0.05, K: 0.9}, table: steady, cues: [Nonlinear]}
