//! The page's workers: one for all its sessions, and one for each soup search. `web/site/worker.js` starts them.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use teralife_core::error::Result;
use teralife_core::platform::host;
use teralife_core::platform::threads::channel;
use teralife_core::task::Stop;
use teralife_engine::EngineKind;
use teralife_session::{WorkerClient, WorkerServer};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_time::Instant;

use crate::searching::{self, Order, Report};

/// A search ends within this time of its stop.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
enum Role {
    Sessions(EngineKind),
    Search(Box<Order>),
}

fn bytes_of(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages are plain data")
}

/// It lasts as long as the page.
pub fn for_sessions(engine: EngineKind) -> WorkerClient {
    let client = Rc::new(OnceCell::<WorkerClient>::new());
    let later = client.clone();
    let receive = Closure::new(move |bytes: Vec<u8>| later.get().map_or((), |client| client.receive(&bytes)));
    let worker = host::start_worker(&bytes_of(&Role::Sessions(engine)), true, &receive);
    receive.forget();
    client.get_or_init(|| WorkerClient::new(Box::new(move |bytes| host::post_to_worker(worker, bytes)))).clone()
}

/// Does `searching::search` in a worker of its own. That is simply ended, so even a soup that explodes holds up nothing.
pub async fn search(order: Order, stop: Stop, tell: impl Fn(Report)) -> Result<()> {
    let (sender, mut reports) = channel();
    let receive = Closure::new(move |bytes: Vec<u8>| _ = sender.send(bytes));
    let worker = host::start_worker(&bytes_of(&Role::Search(order.into())), false, &receive);
    let mut outcome = Ok(());
    while !stop.is_requested() && outcome.is_ok() {
        if let Ok(bytes) = reports.receive(Some(Instant::now() + TIME_BETWEEN_LOOKS)).await {
            outcome = postcard::from_bytes::<Result<_>>(&bytes).expect("this program has written it").map(&tell);
        }
    }
    host::stop_worker(worker);
    outcome
}

/// The program, as a worker holds it.
#[wasm_bindgen]
pub struct Work(Option<WorkerServer>);

#[wasm_bindgen]
impl Work {
    #[wasm_bindgen(constructor)]
    pub fn new(role: &[u8]) -> Result<Self, JsError> {
        super::show_panics();
        match postcard::from_bytes(role).expect("this program has written it") {
            Role::Sessions(engine) => Ok(Self(Some(super::sessions::server(engine)?))),
            Role::Search(order) => {
                let post = |report: Result<Report>| host::post_to_page(&bytes_of(&report));
                spawn_local(async move {
                    if let Err(error) = searching::search(*order, Stop::default(), |report| post(Ok(report))).await {
                        post(Err(error));
                    }
                });
                Ok(Self(None))
            }
        }
    }

    pub fn receive(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.0.as_mut().map_or(Ok(()), |server| server.receive(bytes))?)
    }
}
