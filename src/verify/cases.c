/* The exact solutions, written as decks, in which s runs along the rectangle and `across` across
 * it. docs/verification.md has their sources and the measured errors. */
#include "verify/case.h"

/* A section may be opened only once in a deck, so pieces that cases share use dotted keys. */

#define EXACT "{type: velocity, vx: exact_vx, vy: exact_vy}"

#define EXACT_ALL_ROUND                                                                            \
  "boundaries: {west: " EXACT ", east: " EXACT ", south: " EXACT ", north: " EXACT "}\n"

#define FLOWLINE(west)                                                                             \
  "define.v: 0\n"                                                                                  \
  "boundaries:\n"                                                                                  \
  "  west: " west "\n"                                                                             \
  "  south: {type: free_slip}\n"                                                                   \
  "  north: {type: free_slip}\n"                                                                   \
  "  east: {type: front}\n"

/* A slab on a slope, with the driving stress f, that its margins hold back. */
#define SLAB                                                                                       \
  "constants: {ice_density: 910, gravity: 9.81}\n"                                                 \
  "define.H: 2000\n"                                                                               \
  "define.slope: 0.001\n"                                                                          \
  "define.B: 3.7e8\n"                                                                              \
  "define.v: 0\n"                                                                                  \
  "define.f: ice_density * gravity * H * slope\n"                                                  \
  "define.speed: year * (f / (B * H))^3 * L^4\n"                                                   \
  "geometry: {bed: -slope * s, thickness: H}\n"                                                    \
  "rheology.hardness: B\n" EXACT_ALL_ROUND

/* Floating ice that spreads at the rate C H^3, fed with the flux Q. */
#define SHELF                                                                                      \
  "define.C: year * (ice_density * gravity * (1 - ice_density / water_density) / (4 * B))^3\n"     \
  "define.Q: u0 * H0\n"                                                                            \
  "geometry: {bed: -2000, thickness: H}\n"                                                         \
  "rheology.hardness: B\n" FLOWLINE(EXACT)

/* Ice that thins linearly, and spreads as if it had the given density in air. */
#define WEDGE                                                                                      \
  "mesh.rectangle: {x: [0, L], y: [0, L / 2], spacing: L / 8}\n"                                   \
  "constants: {ice_density: 917, water_density: 1024, gravity: 9.81}\n"                            \
  "define: {L: 20 km, H0: 500, thinning: 100, u0: 100, B: 2e8}\n"                                  \
  "define.H: H0 - thinning * s / L\n"                                                              \
  "define.u: u0 + year * L * (density * gravity / (4 * B))^3 * (H0^4 - H^4) / (4 * thinning)\n"    \
  "geometry.thickness: H\n"                                                                        \
  "rheology.hardness: B\n" FLOWLINE(EXACT)

/* Tsai's law is plastic if its power law is too strong ever to take over. */
static const char plastic_stream[] =
    "title: Schoof's ice stream on plastic till\n"
    "mesh.rectangle: {x: [0, 2 * L], y: [-3 * L, 3 * L], spacing: L / 3}\n"
    "define:\n"
    "  L: 40 km\n"
    "  m: 10\n"
    "  a: abs(across) / L\n"
    "  w: (m + 1)^(1 / m)\n"
    "  z0: (a^4 - w^4) / 4\n"
    "  z1: (a^(m + 4) - w^(m + 4)) / ((m + 1) * (m + 4))\n"
    "  z2: (a^(2 * m + 4) - w^(2 * m + 4)) / ((m + 1)^2 * (2 * m + 4))\n"
    "  z3: (a^(3 * m + 4) - w^(3 * m + 4)) / ((m + 1)^3 * (3 * m + 4))\n"
    "  u: 'a < w ? -2 * speed * (z0 - 3 * z1 + 3 * z2 - z3) : 0'\n"
    "friction: {law: tsai, coefficient: 1e30, coulomb: 1, effective_pressure: f * a^m}\n"
    "friction.speed_floor: 0.01\n" SLAB;

static const char channel[] = //
    "title: Flow between walls without slip, on a bed without drag\n"
    "mesh.rectangle: {x: [0, L], y: [-L, L], spacing: L / 4}\n"
    "define: {L: 50 km, u: speed * (1 - (across / L)^4) / 2}\n"
    "friction.coefficient: 0\n" SLAB;

static const char shelf[] = //
    "title: Van der Veen's steady shelf\n"
    "mesh.rectangle: {x: [0, 500 km], y: [0, 62.5 km], spacing: 31.25 km}\n"
    "constants: {ice_density: 910, water_density: 1028, gravity: 9.81}\n"
    "define: {H0: 600, u0: 300, B: 1.9e8, H: (4 * C * s / Q + H0^-4)^(-1 / 4), u: Q / H}\n" SHELF;

#define ACCUMULATING_SHELF                                                                         \
  "constants: {ice_density: 900, water_density: 1000, gravity: 9.8}\n"                             \
  "define: {H0: 500, u0: 50, B: 1.4579e-25^(-1 / 3), M: 0.3}\n"                                    \
  "define.u: (u0^4 + C / M * ((M * s + Q)^4 - Q^4))^(1 / 4)\n"                                     \
  "define.H: (M * s + Q) / u\n" SHELF

static const char accumulating_shelf[] =
    "title: A steady shelf under snowfall\n"
    "mesh.rectangle: {x: [0, 200 km], y: [0, 25 km], spacing: 12.5 km}\n" ACCUMULATING_SHELF;

/* Ice crosses this shelf in 1,200 years, after which none is left of that at the start. */
static const char lasting_shelf[] =
    "title: The shelf under snowfall, 1,500 years on\n"
    "mesh.rectangle: {x: [0, 200 km], y: [0, 25 km], spacing: 25 km}\n"
    "forcing.surface_mass_balance: M\n"
    "time.end: 1500\n" ACCUMULATING_SHELF;

static const char settling_shelf[] =
    "title: The shelf under snowfall, 2,000 years after it was a flat slab, at 2 km\n"
    "mesh.rectangle: {x: [0, 200 km], y: [0, 4 km], spacing: 2 km}\n"
    "forcing.surface_mass_balance: M\n"
    "time.end: 2000\n" ACCUMULATING_SHELF;

static const char linear_shelf[] = //
    "title: A shelf that thins linearly\n"
    "define.density: ice_density * (1 - ice_density / water_density)\n"
    "geometry.bed: -2000\n" WEDGE;

/* The membrane bears a share of the driving stress, the one that balances the front. */
static const char weertman_stream[] =
    "title: A stream with Weertman drag and a grounded front\n"
    "define.S0: 150\n"
    "define.drop: 90\n"
    "define.HL: H0 - thinning\n"
    "define.draft: HL - (S0 - drop)\n"
    "define.share: thinning / drop * (1 - water_density * draft^2 / (ice_density * HL^2))\n"
    "define.density: share * ice_density * drop / thinning\n"
    "define.drag: (1 - share) * ice_density * gravity * H * drop / L\n"
    "geometry.bed: S0 - drop * s / L - H\n"
    "friction: {law: weertman, exponent: 3, coefficient: drag / cbrt(u / year)}\n" WEDGE;

#define BODVARSSON                                                                                 \
  "constants: {ice_density: 910, water_density: 1028, gravity: 9.81}\n"                            \
  "define: {L: 500 km, front: 450 km, H0: 3000, rate: 0.001, k: 2 * H0 / (rate * L^2)}\n"          \
  "define.H: H0 * (1 - (s / L)^2)\n"                                                               \
  "define.HF: H0 * (1 - (front / L)^2)\n"                                                          \
  "define.u: rate * s\n"                                                                           \
  "define.T: (1 - ice_density / water_density) * ice_density * gravity * HF^2 / 2\n"               \
  "geometry: {bed: -ice_density / water_density * HF, thickness: H}\n"                             \
  "rheology.hardness: T / (2 * H * cbrt(rate / year))\n"                                           \
  "friction: {exponent: 1, coefficient: k * year * ice_density * gravity * H}\n"

static const char bodvarsson[] =
    "title: Bodvarsson's sheet, up to its front at flotation\n"
    "mesh.rectangle: {x: [0, front], y: [0, front / 4], spacing: front / 12}\n" BODVARSSON FLOWLINE(
        EXACT);

static const char lasting_bodvarsson[] =
    "title: Bodvarsson's sheet, 1,000 years on\n"
    "mesh.rectangle: {x: [0, front], y: [0, front / 6], spacing: front / 6}\n"
    "forcing.surface_mass_balance: 3 * rate * (H - 2 * H0 / 3)\n"
    "time.end: 1000\n" BODVARSSON FLOWLINE("{type: free_slip}");

/* The speeds outwards and around are a R^3 and b R^3. The membrane stresses rr, (theta)(theta) and
 * r(theta) are then H K (7a, 5a, b). The balance around gives the drag, and that outwards the
 * surface. */
static const char spiral[] =
    "title: A manufactured spiral, in which every term of the equations varies\n"
    "mesh.rectangle: {x: [L / 2, 3 * L / 2], y: [-L / 2, L / 2], spacing: L / 8}\n"
    "define: {L: 40 km, a: 100, b: 150, B: 2e8, r: 'hypot(s, across)', R: r / L, H: 1000 / R}\n"
    "define.u: R^2 * (a * s - b * across) / L\n"
    "define.v: R^2 * (a * across + b * s) / L\n"
    "define.K: B * cbrt(R^2 / (year * L * (13 * a^2 + b^2)))\n"
    "define.drag: 5 / 3 * H * K * hypot(a, b) / r\n"
    "geometry: {surface: 1000 - 3 * a * K / (ice_density * gravity), thickness: H}\n"
    "rheology.hardness: B\n"
    "friction.coefficient: drag / cbrt(hypot(u, v) / year)\n" EXACT_ALL_ROUND;

/* The ice at the front left the inflow with H0, and has thinned at the rate C H^4 ever since. */
static const char advancing_shelf[] =
    "title: Van der Veen's shelf, advancing into open water for 300 years\n"
    "mesh.rectangle: {x: [0, 250 km], y: [0, 50 km], spacing: 25 km}\n"
    "constants: {ice_density: 917, water_density: 1028, gravity: 9.81}\n"
    "define: {H0: 350, u0: 500, B: 1.9e8, H: (4 * C * s / Q + H0^-4)^(-1 / 4), u: Q / H}\n"
    "define.start: 25 km\n"
    "define.age: 0\n"
    "define.HF: ((4 * C * start / Q + H0^-4)^(3 / 4) + 3 * C * age)^(-1 / 3)\n"
    "geometry.ice_levelset: s - Q * (HF^-4 - H0^-4) / (4 * C)\n"
    "front.moves: on\n"
    "time: {end: 300, tolerance: 1e-4}\n" SHELF;

/* A disc of floating ice, whose velocity is prescribed. */
#define DISC                                                                                       \
  "mesh.rectangle: {x: [-100 km, 100 km], y: [-100 km, 100 km], spacing: 25 km}\n"                 \
  "define.H: 400\n"                                                                                \
  "define.age: 0\n"                                                                                \
  "geometry: {bed: -2000, thickness: H}\n"                                                         \
  "rheology.hardness: 1.9e8\n"                                                                     \
  "fixed: {vx: exact_vx, vy: exact_vy}\n"                                                          \
  "front.moves: on\n"

/* Snow makes up for the spreading. The calving rate is given in space and time, without regard to
 * the ice's own speed or normal, so nothing steers the front back if it strays. The ice flows
 * faster than the front returns, so that the calving rate is never negative. */
static const char returning_circle[] =
    "title: A circular front that calves back by 30 km, and returns\n"
    "define: {R0: 80 km, retreat: 30 km, period: 200, rate: 0.01, r: 'hypot(s, across)'}\n"
    "define.u: rate * s\n"
    "define.v: rate * across\n"
    "geometry.ice_levelset: r - R0 + retreat * sin(pi * age / period)^2\n"
    "calving.rate: rate * r + retreat * pi / period * sin(2 * pi * t / period)\n"
    "forcing.surface_mass_balance: 2 * rate * H\n"
    "time: {end: period, max_step: period}\n" DISC;

static const char carried_disc[] = "title: A disc that is carried 80 km\n"
                                   "define: {R0: 45 km, u: 400, v: 0}\n"
                                   "geometry.ice_levelset: hypot(s + 40e3 - u * age, across) - R0\n"
                                   "time.end: 200\n" DISC;

#define SHEARING                                                                                   \
  "constants: {ice_density: 910, gravity: 9.81}\n"                                                 \
  "define.B: (1e-16 / year)^(-1 / 3)\n"                                                            \
  "define.v: 0\n"                                                                                  \
  "rheology: {hardness: B, vertical_shear: on}\n"

/* Its ends bear no stress, so nothing but its bed and its shear set its speed. */
static const char shearing_slab[] =
    "title: A slab that slides and shears, at its surface, in the mean and at its base\n"
    "mesh.rectangle: {x: [0, 20 km], y: [0, 10 km], spacing: 2 km}\n"
    "define: {H: 1000, slope: 0.01, c: 1e7, level: 0, f: ice_density * gravity * H * slope}\n"
    "define.u: 'year * ((f / c)^3 + (level == 2 ? 0 : 2 * H * (f / B)^3 / (5 - level)))'\n"
    "geometry: {bed: 1000 - slope * s, thickness: H}\n"
    "friction: {law: weertman, exponent: 3, coefficient: c}\n"
    "boundaries:\n"
    "  west: {type: stress_free}\n"
    "  east: {type: stress_free}\n"
    "  south: {type: free_slip}\n"
    "  north: {type: free_slip}\n" SHEARING;

/* A quarter of it. It has been spreading for 422.45 years when the run begins. */
static const char halfar[] =
    "title: Halfar's dome, 1,000 years on\n"
    "mesh.rectangle: {x: [0, 1000 km], y: [0, 1000 km], spacing: 200 km}\n"
    "define: {age: 0, theta: 422.45 / (422.45 + age), u: 0}\n"
    "define.reach: theta^(1 / 18) * hypot(x, y) / 750e3\n"
    "geometry.bed: 100\n"
    "geometry.thickness: 3600 * theta^(1 / 9) * max(1 - reach^(4 / 3), 0)^(3 / 7)\n"
    "friction.frozen: 1\n"
    "boundaries: {west: {type: free_slip}, south: {type: free_slip}}\n"
    "time.end: 1000\n" SHEARING;

/* The graded shelves lose much of their thickness in their first few kilometres. */
const ice_case ice_cases[] = {
    {"plastic-stream", plastic_stream, .of_thickness = false},
    {"channel", channel, .of_thickness = false},
    {"shelf", shelf, .grading = 20, .of_thickness = false},
    {"accumulating-shelf", accumulating_shelf, .grading = 20, .of_thickness = false},
    {"linear-shelf", linear_shelf, .of_thickness = false},
    {"weertman-stream", weertman_stream, .of_thickness = false},
    {"bodvarsson", bodvarsson, .of_thickness = false},
    {"spiral", spiral, .of_thickness = false},
    {"shearing-slab", shearing_slab, .exact_to = 1e-6},
    {"lasting-shelf", lasting_shelf, .grading = 20, .of_thickness = true},
    {"lasting-bodvarsson", lasting_bodvarsson, .of_thickness = true},
    {"settling-shelf", settling_shelf, .slab = 500, .of_thickness = true},
    {"halfar", halfar, .of_thickness = true, .ages = true, .order = 0.7, .error = 0.02},
    {"advancing-shelf", advancing_shelf, .of_thickness = true, .front = {60, 0.7, 2e-3}},
    {"returning-circle", returning_circle, .of_thickness = true, .front = {100, 1, 1e-4}},
    {"carried-disc", carried_disc, .of_thickness = true, .front = {180, 1.2, 0.012}},
    {0},
};
