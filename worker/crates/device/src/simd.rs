//! Plain loops, compiled for each set of vector instructions and chosen at run time.

use rten_simd::{Isa, SimdOp};

/// Runs `work` with the widest vector instructions this CPU has. Mark the closure `#[inline(always)]`.
///
/// Rust neither reorders nor fuses float operations, so the result is the same on every CPU.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Work(work).dispatch()
}

pub fn add(sum: &mut [f32], term: &[f32]) {
    vectorized(
        #[inline(always)]
        || sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term),
    );
}

/// The dot product, summed in one fixed order.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    vectorized(
        #[inline(always)]
        || sum_pairs(a, b, |a, b| a * b),
    )
}

/// The sum of `term(a, b)`, in an order that suits vector instructions. Call it within [`vectorized`].
#[inline(always)]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let eight: [f32; 8] = std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 16] + sums[i + 24]));
    eight.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// Scales `vector` to unit length. Returns false, and changes nothing, if it is zero or not finite.
#[must_use]
pub fn normalize(vector: &mut [f32]) -> bool {
    let length = dot(vector, vector).sqrt();
    if length.is_normal() {
        vector.iter_mut().for_each(|value| *value /= length);
    }
    length.is_normal()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dot_covers_whole_lanes_and_the_rest() {
        for len in [0_u16, 5, 32, 77] {
            let a: Vec<f32> = (1..=len).map(f32::from).collect();
            assert_eq!(dot(&a, &vec![2.0; a.len()]), f32::from(len * (len + 1)));
        }
    }

    #[test]
    fn only_a_direction_can_be_normalized() {
        let mut vector = [3.0, -4.0];
        assert!(normalize(&mut vector));
        assert_eq!(vector, [0.6, -0.8]);
        assert!(!normalize(&mut [0.0, 0.0]) && !normalize(&mut [1.0, f32::NAN]));
    }
}
