//! Threads that help with a query which reads much text, as the page's scanners do.

use crate::query::{Bundle, Query};
use crate::search::{self, Task};
use std::sync::{Mutex, mpsc};
use std::thread;

/// Enough to keep a thread busy through one step of the query.
const TASKS_PER_HELPER: usize = 4;

/// Asks until the reply is whole, on `jobs` threads in all.
pub fn complete<Q: Query>(query: &Q, bundle: &Bundle, jobs: usize) -> Q::Reply {
    let (to_helpers, tasks) = mpsc::channel::<(Task, Vec<u8>)>();
    let (tasks, (to_asker, results)) = (Mutex::new(tasks), mpsc::channel());
    thread::scope(|scope| {
        for (to_asker, tasks) in std::iter::repeat_n((to_asker, &tasks), jobs - 1) {
            scope.spawn(move || {
                while let Some((task, packed)) = tasks.lock().ok().and_then(|tasks| tasks.recv().ok()) {
                    let _ = to_asker.send(task.run(&packed));
                }
            });
        }
        let (to_helpers, mut lent) = (to_helpers, 0);
        loop {
            let reply = query.answer(bundle);
            if !Q::is_partial(&reply) {
                return reply;
            }
            lent -= results.try_iter().map(|result| search::deliver(bundle, result)).count();
            let mut packed = Vec::new();
            while lent < TASKS_PER_HELPER * (jobs - 1)
                && let Some(task) = search::lend(bundle, &mut packed)
            {
                lent += usize::from(to_helpers.send((task, std::mem::take(&mut packed))).is_ok());
            }
        }
    })
}
