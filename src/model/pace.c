#include "model/pace.h"

/* Errors are measured against the change in thickness. That vanishes in a steady state, so a share
 * of what holds the balance counts too, and so does this, which nobody could observe [m^3]. */
static double unobservable(const ice_pace *pace, double area, double span) {
  const double rate = 1e-5; /* [m yr^-1] */
  return rate * area * span / pace->year;
}

/* No step is short enough to bring the error of a jump down to a share of that step's own change.
 * So one that is shorter than `least` may err as much as one of that length. */
static double leniency(double span, double least) { return fmax(least / span, 1); }

static const double MOMENT = 0.03; /* that least length, for the forcing [yr] */

/* fmax() would drop a NaN, which must fail. */
static double or_infinite(double excess) { return isnan(excess) ? INFINITY : excess; }

/* The estimate is of Euler's error, and that of the step is about its square. */
double ice_excess_of_sources(const ice_pace *pace, const double *sums, double step) {
  if (sums[ICE_STEP_ERROR] == 0) return 0;
  const double scale = sums[ICE_STEP_CHANGE] + 0.1 * sums[ICE_STEP_SOURCES] +
                       unobservable(pace, sums[ICE_STEP_AREA], step);
  const double most_granted = 0.1 * sums[ICE_STEP_AREA]; /* or fierce sources would all pass */
  const double share = sums[ICE_STEP_ERROR] /
                       fmin(scale * leniency(step, MOMENT * pace->year), scale + most_granted);
  return or_infinite(8 * share * share / pace->tolerance);
}

/* A source is sampled on the ice before and after a step, so those must be near enough for no
 * feature of it to lie between. Cells count by how much they change. */
double ice_excess_of_stride(const ice_pace *pace, const double *sums, double step) {
  const double usual = 2 /* [m] */;
  if (sums[ICE_STEP_CHANGE] == 0) return 0;
  const double stride = sums[ICE_STEP_SQUARES] / sums[ICE_STEP_CHANGE] /
                        (usual * leniency(step, MOMENT * pace->year));
  return stride * stride / ice_looseness(pace);
}

/* Intervals need only see each feature of the forcing, as their drift tells the rest. */
double ice_excess_of_bend(const ice_pace *pace, double bend, double span, bool is_interval) {
  return bend / ((is_interval ? 3 : 0.12) * pace->tolerance * leniency(span, MOMENT * pace->year));
}

static const double MOST_GROWTH = 2;

/* An excess grows as the square of the length. */
double ice_next_length(double length, double planned, double excess) {
  const double least = 0.1;
  if (!(excess <= ICE_MOST_EXCESS)) return length * fmax(0.8 / sqrt(excess), least);
  return fmin(length * pow(excess, -0.35), fmax(MOST_GROWTH * length, planned));
}

/* Volumes are held to a share of the tolerance, which leaves room for the errors that are not
 * measured. Noise cancels in time, so an error counts only as far as its account is overdrawn. */
static double excess_of_accounts(const ice_pace *pace, ice_account *accounts,
                                 const ice_interval_report *report, double floor) {
  const double share = 0.08, memory = 100 /* [yr] */,
               kept = exp(-report->length / (memory * pace->year));
  double most = 0;
  for (int i = 0; i < ICE_ACCOUNTS; i++) {
    const double error = report->sums[ICE_DRIFT_NET_ERRORS + i];
    const double allowed =
        share * pace->tolerance * (fabs(report->sums[ICE_DRIFT_NET_CHANGES + i]) + floor);
    accounts[i] =
        (ice_account){kept * accounts[i].error + error, kept * accounts[i].allowed + allowed};
    most = fmax(most, fmin(fabs(error) / allowed, fabs(accounts[i].error) / accounts[i].allowed));
  }
  return most /
         leniency(report->length,
                  fmin(report->sure, report->is_forced ? MOMENT / 3 * pace->year : INFINITY));
}

/* The errors of single cells nearly cancel in a volume, and may be larger. But they are what tells
 * of an instability, be it widespread or in one place. */
static double excess_of_cells(const ice_pace *pace, const ice_interval_report *report,
                              double floor) {
  const double *sums = report->sums;
  const double mean = sums[ICE_DRIFT_ERROR] / (sums[ICE_DRIFT_CHANGE] + floor),
               worst = pow(sums[ICE_DRIFT_WORST], 0.125);
  return fmax(or_infinite(mean / 7), worst / 20) /
         (pace->tolerance * pow(leniency(report->length, report->sure), 2));
}

/* Enters the interval in the accounts of `next`. */
static double excess_of_interval(const ice_pace *pace, ice_pace *next,
                                 const ice_interval_report *report) {
  const double floor = 0.01 * report->sums[ICE_DRIFT_FLOW] +
                       unobservable(pace, report->sums[ICE_DRIFT_AREA], report->length);
  *next = *pace;
  if (floor == 0) return report->bend_excess;
  return fmax(fmax(excess_of_cells(pace, report, floor),
                   excess_of_accounts(pace, next->accounts, report, floor)),
              report->bend_excess);
}

bool ice_pace_is_exceeded(const ice_pace *pace, const ice_interval_report *report) {
  return excess_of_interval(pace, &(ice_pace){0}, report) > 1;
}

/* An instability takes some intervals to show and as many to fade, so the length also heeds how the
 * excess is changing: the PI control of Gustafsson (1991, ACM Trans. Math. Softw. 17, 533). */
bool ice_pace_accepts(ice_pace *pace, const ice_interval_report *report) {
  ice_pace next;
  const double length = report->length, excess = excess_of_interval(pace, &next, report),
               negligible = 0.05;
  if (excess > ICE_MOST_EXCESS) {
    pace->interval = ice_next_length(length, length, excess);
    return false;
  }
  next.excess = fmax(excess, negligible);
  const double rise = pace->excess > 0 ? next.excess / pace->excess : 1;
  next.interval = fmin(length * pow(excess, -0.25) * pow(rise, -0.15),
                       fmax(MOST_GROWTH * length, pace->interval));
  *pace = next;
  return true;
}

/* All of it makes Adams and Bashforth's method, which is the most accurate. A share s is stable for
 * 2 - s times as long, and that counts when extrapolating has done little better than holding the
 * velocity. If it has done far worse than any instability would make it, it is simply outdated. */
double ice_share_of_drift(const ice_interval_report *report) {
  const double missed = report->sums[ICE_DRIFT_ERROR] / report->sums[ICE_DRIFT_SHIFT];
  if (missed > 3) return 1 - 1 / missed;
  return fmin(fmax(1.2 - 0.9 * missed, 0.2), 1);
}
