//! The figures that the two papers print.

use wug_runtime::Method::{self, *};

/// A row of Tables 1 and 2 of Kabbach et al.: median rank, MRR, and chimera at 2, 4 and 6 sentences.
pub(super) struct KabbachRow {
    pub method: Method,
    pub one_shot: [f64; 5],
    pub incremental: [f64; 5],
    pub deviations: [f64; 5],
}

const fn row(method: Method, [one_shot, incremental, deviations]: [[f64; 5]; 3]) -> KabbachRow {
    KabbachRow { method, one_shot, incremental, deviations }
}

#[rustfmt::skip]
pub(super) const KABBACH: [KabbachRow; 7] = [
    row(Sum, [
        [5969.0, 0.0087, 0.3047, 0.3288, 0.3063],
        [6461.0, 0.0014, 0.3047, 0.3288, 0.3063],
        [225.0, 0.0002, 0.0, 0.0, 0.0]]),
    row(SumRandom, [
        [3047.0, 0.0221, 0.3358, 0.3717, 0.3584],
        [3113.0, 0.0071, 0.3358, 0.3717, 0.3584],
        [179.0, 0.0012, 0.0002, 0.0004, 0.0003]]),
    row(SumSelf, [
        [1769.0, 0.0242, 0.3455, 0.3638, 0.3651],
        [2095.0, 0.0121, 0.3455, 0.3638, 0.3651],
        [125.0, 0.0008, 0.0, 0.0, 0.0]]),
    row(SumCwi, [
        [935.0, 0.0374, 0.3074, 0.3739, 0.4243],
        [961.0, 0.0322, 0.3074, 0.3739, 0.4243],
        [24.0, 0.0011, 0.0, 0.0, 0.0]]),
    row(N2v, [
        [955.0, 0.0477, 0.3412, 0.3514, 0.4077],
        [81705.0, 0.0096, 0.1650, 0.1144, 0.1391],
        [14076.0, 0.0038, 0.0384, 0.0620, 0.0694]]),
    row(N2vCwiInit, [
        [540.0, 0.0493, 0.3002, 0.3482, 0.4218],
        [70992.0, 0.0079, 0.1451, 0.1522, 0.1225],
        [17312.0, 0.0025, 0.0265, 0.0396, 0.0544]]),
    row(N2vCwiAlpha, [
        [763.0, 0.0404, 0.3129, 0.3928, 0.4181],
        [983.0, 0.0341, 0.2970, 0.3000, 0.2678],
        [175.0, 0.0021, 0.0262, 0.0268, 0.0408]]),
];

/// The "SOTA" rows of those tables, by the model that each figure belongs to.
pub(super) const QUOTED_BY_KABBACH: [(&str, [Option<f64>; 5]); 3] = [
    ("form-context", [Some(49.0), Some(0.1754), None, None, None]),
    ("a-la-carte", [None, None, Some(0.3634), Some(0.3844), None]),
    ("attentive mimicking", [None, None, None, None, Some(0.4360)]),
];

/// The rank of "honeywell" under each filter, in section 5.1 of Kabbach et al.
pub(super) const HONEYWELL: [(Method, f64); 4] =
    [(Sum, 383.0), (SumRandom, 192.0), (SumSelf, 170.0), (SumCwi, 85.0)];

/// Table 1 of Liu et al.: median rank, MRR, and chimera at 2, 4 and 6 sentences.
pub(super) const LIU: [(Method, [f64; 5]); 8] = [
    (Word2vec, [111_012.0, 0.00007, 0.1459, 0.2457, 0.2498]),
    (Additive, [861.0, 0.03686, 0.3376, 0.3624, 0.4080]),
    (Isf, [531.0, 0.04493, 0.3964, 0.4016, 0.4107]),
    (N2v, [623.0, 0.04907, 0.3320, 0.3668, 0.3890]),
    (ALaCarte, [166.0, 0.07058, 0.3634, 0.3844, 0.3941]),
    (Context2vec, [536.0, 0.04577, 0.3574, 0.3376, 0.3692]),
    (Substitutes, [1442.0, 0.05152, 0.3946, 0.3662, 0.4424]),
    (SubstitutesIsf, [577.0, 0.06074, 0.4167, 0.3879, 0.4469]),
];

/// The one row of that table which wug has no method for.
pub(super) const MEM2VEC: [f64; 5] = [518.0, 0.05416, 0.3301, 0.3717, 0.3897];

/// Table 2 of Liu et al.: a chimera's sentence, and its neighbours by two methods.
pub(super) const ELEPHANT_BISON: &str = "but his pleasure soon turns to distress when he sees \
                                         that a baby ___ is stuck in the mud and drowning";
pub(super) const NEIGHBOURS: [(Method, &str); 2] = [
    (Isf, "drowning, drown, drowns, shoos, undresses"),
    (Substitutes, "civet, tapir, langur, crocodile, opossum"),
];

/// Appendix B of Liu et al.: deviations over CRW's trials, at 1 to 128 contexts.
pub(super) const CRW_DEVIATIONS: [(Method, [f64; 8]); 5] = [
    (Additive, [0.0357, 0.0314, 0.0218, 0.0193, 0.0123, 0.0099, 0.0062, 0.0038]),
    (Isf, [0.0318, 0.0278, 0.0215, 0.0157, 0.0116, 0.0080, 0.0055, 0.0031]),
    (ALaCarte, [0.0274, 0.0272, 0.0184, 0.0158, 0.0114, 0.0070, 0.0051, 0.0032]),
    (Context2vec, [0.0276, 0.0242, 0.0193, 0.0149, 0.0099, 0.0062, 0.0046, 0.0026]),
    (Substitutes, [0.0281, 0.0229, 0.0168, 0.0108, 0.0082, 0.0054, 0.0035, 0.0022]),
];

/// MEN correlations.
pub(super) const MEN_KABBACH: f64 = 0.74;
pub(super) const MEN_LIU: f64 = 0.75;
pub(super) const MEN_CONTEXT2VEC: f64 = 0.65;

pub(super) fn kabbach_has(method: Method) -> bool {
    KABBACH.iter().any(|row| row.method == method)
}

pub(super) fn liu_has(method: Method) -> bool {
    LIU.iter().any(|(listed, _)| *listed == method)
}

/// Whether the method is in neither paper.
pub(super) fn is_new(method: Method) -> bool {
    !kabbach_has(method) && !liu_has(method)
}
