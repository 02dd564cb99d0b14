//! One job per core at a time.
//!
//! The matrix libraries split every product across rayon's pool. Where there are many independent
//! jobs it is faster to keep each whole, in one core's cache, so each core gets a pool of its own.

use std::{
    panic::resume_unwind,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

/// Runs `work` so that any rayon call inside it is sequential, and so repeats exactly.
pub fn on_one_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    on_cores(1, work)
}

fn on_cores<T: Send>(cores: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build();
    pool.expect("the system can start a thread").install(work)
}

/// Maps `work` over `jobs` on every core, and returns the results in order. A lone job keeps them all.
pub fn job_per_core<J: Sync, T: Send>(jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    if let [job] = jobs { vec![work(job)] } else { spread(jobs, 1, work) }
}

/// As [`job_per_core`], but where there are more cores than jobs, each job gets its share of them.
pub fn job_per_share<J: Sync, T: Send>(jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    spread(jobs, (rayon::current_num_threads() / jobs.len().max(1)).max(1), work)
}

fn spread<J: Sync, T: Send>(jobs: &[J], cores_each: usize, work: impl Fn(&J) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_jobs = || -> Vec<(usize, T)> {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|at| Some((at, work(jobs.get(at)?))))
            .collect()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let cores = rayon::current_num_threads().min(jobs.len());
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(|| on_cores(cores_each, take_jobs))).collect();
        threads
            .into_iter()
            .flat_map(|core| core.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_jobs_and_each_job_has_one_thread() {
        let jobs: Vec<usize> = (0..100).collect();
        assert_eq!(job_per_core(&jobs, |job| job * rayon::current_num_threads()), jobs);
        assert!(job_per_core(&jobs[..0], |job| *job).is_empty());
    }
}
