//! How components ask the workers.

use super::busy::{self, Busy};
use crate::cluster::Span;
use crate::diagnose::Role;
use crate::query::Query;
use crate::query::overview::Overview;
use crate::share::link::Link;
use crate::time::Time;
use crate::worker::Pool;
use js_sys::Date;
use std::cell::RefCell;
use std::rc::Rc;
use yew::platform::spawn_local;
use yew::prelude::*;

/// The loaded bundle, as far as the page knows it. Screens are drawn only inside this context.
#[derive(Clone)]
pub struct Engine {
    pub pool: Rc<Pool>,
    pub overview: Rc<Overview>,
}

/// A new overview means that any answer may have changed.
impl PartialEq for Engine {
    fn eq(&self, other: &Engine) -> bool {
        Rc::ptr_eq(&self.overview, &other.overview)
    }
}

impl Engine {
    /// The cursor. Until the user sets it, it is where the first cause began, or else shortly before the end.
    /// It is never outside the range that is shown.
    pub fn moment(&self, link: &Link) -> Option<Time> {
        let span = self.overview.bundle.span;
        let began = self.overview.findings.iter().find(|row| row.role == Role::Cause).and_then(|row| row.first);
        let moment = link
            .cursor()
            .or(span.map(|span| began.unwrap_or(span.to - span.length() / 20).clamp(span.from, span.to)))?;
        Some(
            link.range()
                .filter(|range| !range.overlaps(Span::at(moment)))
                .map_or(moment, |range| range.from + range.length() / 2),
        )
    }

    /// Asks until the reply is whole. Gives nothing if the bundle is closed first.
    pub async fn complete<Q: Query>(&self, query: Q) -> Option<Q::Reply> {
        let _busy = Busy::begin();
        loop {
            let reply = self.pool.ask(query.clone()).await?;
            if !Q::is_partial(&reply) {
                return Some(reply);
            }
        }
    }

    /// For an action, such as copying.
    pub fn ask<Q: Query>(&self, query: Q, then: impl FnOnce(Q::Reply) + 'static) {
        let engine = self.clone();
        spawn_local(async move { engine.complete(query).await.map_or((), then) });
    }
}

#[hook]
pub fn use_engine() -> Engine {
    use_context::<Engine>().expect("screens are drawn inside the engine's context")
}

/// A reply, with the query that it answers.
pub type Answered<Q> = Rc<(Q, <Q as Query>::Reply)>;

struct Asking<Q> {
    wanted: Option<(Q, Rc<Pool>)>,
    is_busy: bool,
    is_mounted: bool,
}

/// The latest reply. It stays until the next arrives, so that nothing flickers, and partial replies stream in.
#[hook]
pub fn use_answer<Q: Query>(query: Option<Q>) -> Option<Answered<Q>> {
    let engine = use_engine();
    let answer = use_state(|| None);
    let asking = use_mut_ref(|| Asking { wanted: None, is_busy: false, is_mounted: true });
    let unmounted = asking.clone();
    use_effect_with((), move |()| move || unmounted.borrow_mut().is_mounted = false);
    let (set, is_wanted) = (answer.setter(), query.is_some());
    use_effect_with((query, engine), move |(query, engine)| {
        asking.borrow_mut().wanted = query.clone().map(|query| (query, engine.pool.clone()));
        if !std::mem::replace(&mut asking.borrow_mut().is_busy, true) {
            spawn_local(keep_asking(asking, set));
        }
    });
    (*answer).clone().filter(|_| is_wanted)
}

/// Partial replies are drawn ever further apart, since drawing takes a core from the work.
const FIRST_REDRAW_MILLISECONDS: f64 = 150.0;
const LONGEST_REDRAW_MILLISECONDS: f64 = 1200.0;

/// One query at a time is under way. Those that were wanted meanwhile are skipped, but for the last.
async fn keep_asking<Q: Query>(asking: Rc<RefCell<Asking<Q>>>, set: UseStateSetter<Option<Answered<Q>>>) {
    let next = || asking.borrow_mut().wanted.take();
    // The query whose reply was drawn last, when that was, and the pause before the next.
    let mut shown = None::<(Q, f64, f64)>;
    let _busy = (!Q::IS_BACKGROUND).then(Busy::begin);
    while let Some((query, pool)) = next().filter(|_| asking.borrow().is_mounted) {
        if Q::IS_BACKGROUND {
            busy::until_calm().await;
        }
        let Some(reply) = pool.ask(query.clone()).await else { continue };
        let last = shown.as_ref().filter(|(own, ..)| *own == query).map(|(_, time, pause)| (*time, *pause));
        if Q::is_partial(&reply) {
            asking.borrow_mut().wanted.get_or_insert((query.clone(), pool));
            if last.is_some_and(|(time, pause)| (Date::now() - time).abs() < pause) {
                continue;
            }
        }
        let pause = last.map_or(FIRST_REDRAW_MILLISECONDS, |(_, pause)| LONGEST_REDRAW_MILLISECONDS.min(2.0 * pause));
        shown = Some((query.clone(), Date::now(), pause));
        set.set(Some(Rc::new((query, reply))));
    }
    asking.borrow_mut().is_busy = false;
}

/// A reply that derefs to its data.
pub struct Reply<Q: Query>(Answered<Q>);

impl<Q: Query> std::ops::Deref for Reply<Q> {
    type Target = Q::Reply;
    fn deref(&self) -> &Q::Reply {
        &self.0.1
    }
}

#[hook]
pub fn use_query<Q: Query>(query: Q) -> Option<Reply<Q>> {
    use_answer(Some(query)).map(Reply)
}
