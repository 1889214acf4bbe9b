//! A thread stands in for the worker, and gets nothing but bytes.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use teralife_core::memory::Ledger;
use teralife_core::rule::{Rule, RuleSource};
use teralife_world::Scheduler;

use super::*;

struct Page {
    worker: WorkerClient,
    ledger: Ledger,
    bytes_received: Arc<AtomicUsize>,
}

impl Page {
    fn new() -> Self {
        let ((to_worker, from_page), (to_page, from_worker)) = (channel::<Vec<u8>>(), channel::<Vec<u8>>());
        let worker = WorkerClient::new(Box::new(move |bytes| _ = to_worker.send(bytes.into())));
        let (ledger, bytes_received) = (plenty().ledger, Arc::<AtomicUsize>::default());
        let shared = Mutex::new(ledger.clone());
        let mut server =
            WorkerServer::new(Box::new(move |bytes| _ = to_page.send(bytes.into())), move |beginning, progress| {
                let task = Task { ledger: shared.lock().unwrap().clone(), progress };
                Box::pin(async move {
                    let size = (beginning == Beginning::Soup).then_some(GridSize::square(512));
                    let options = WorldOptions { size, seed: size.map(|_| 1), ..WorldOptions::default() };
                    let factory = WorldFactory::new(Scheduler::fixed(cpu()), task, options);
                    let world = if size.is_some() { factory.soup().await? } else { factory.empty().await? };
                    Session::for_editing(world, Renderer::new(Palette::LIGHT, None), WorldOptions::default()).await
                })
            });
        std::thread::spawn(move || {
            for bytes in from_page {
                if server.receive(&bytes).is_err() {
                    break;
                }
            }
        });
        let (client, count) = (worker.clone(), bytes_received.clone());
        std::thread::spawn(move || {
            for bytes in from_worker {
                count.fetch_add(bytes.len(), Ordering::Relaxed);
                client.receive(&bytes);
            }
        });
        Self { worker, ledger, bytes_received }
    }

    fn open(&self, beginning: Beginning) -> Handle {
        Handle::in_worker(&self.worker, beginning, || {})
    }
}

#[track_caller]
fn replies_until(handle: &mut Handle, holds: impl Fn(&Handle) -> bool) -> Vec<Reply> {
    let (deadline, mut replies) = (Instant::now() + Duration::from_secs(60), Vec::new());
    while !holds(handle) {
        assert!(!handle.has_ended() && Instant::now() < deadline);
        replies.extend(handle.receive().unwrap_or_default());
        std::thread::sleep(Duration::from_micros(200));
    }
    replies
}

#[track_caller]
fn ask(handle: &mut Handle, request: Request) -> Vec<Event> {
    let id = handle.send(request);
    let replies = replies_until(handle, Handle::has_answered).into_iter();
    replies.filter(|reply| reply.to == Some(id)).map(|reply| reply.event).collect()
}

fn look(side: i64) -> Request {
    let viewport = Viewport::of_region(Rect::centred(Point::splat(side)), Zoom(0));
    Request::Look(View::Fixed(viewport), Box::new(Palette::LIGHT))
}

#[test]
fn each_reply_names_its_request_and_a_frame_arrives_whole() {
    let mut handle = Page::new().open(Beginning::Empty);
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n";
    let rule = Rule::from_file("Mine", table, 1, RuleSource::Attached, &plenty().ledger).unwrap();
    let ids = [
        look(16),
        Request::Stroke(picture(GLIDER), Ink::Draw),
        Request::Identify(None),
        Request::OpenBuffer,
        Request::SetRule(rule.clone()),
        Request::Step,
        Request::Copy(Rect::centred(Point::splat(16))),
    ]
    .map(|request| handle.send(request));
    let replies = replies_until(&mut handle, |handle| handle.has_answered() && handle.is_pictured(ids[5]));

    assert_eq!(replies.iter().map(|reply| reply.to).collect::<Vec<_>>(), [1, ids[2], ids[3], ids[6], ids[6]].map(Some));
    assert!(
        matches!(&replies[1].event, Event::Studied(Study { findings: Findings::Identity(found), .. }) if found.name == Some("Glider"))
    );
    assert!(matches!(&replies[2].event, Event::Failed(Error::Invalid(message)) if message.contains("buffer is empty")));
    let Frame { generation, buffer: Some(buffer), picture: Some(picture), population, .. } = &handle.frame else {
        panic!()
    };
    let image = picture.pixels.on_host().unwrap();
    let drawn = image.pixels().filter(|pixel| pixel.0 != picture.background).count() as u128;
    assert_eq!((*generation, &handle.frame.rule, buffer.cutout.cells.last_state()), (1, &rule, 2));
    assert_eq!([drawn, buffer.cutout.cells.cell_count().into()], [*population; 2]);
    assert!(handle.close(UnsavedEdits::Discard).block_on().unwrap().is_none());
}

#[test]
fn what_has_not_changed_is_not_sent_again_even_for_another_session() {
    let page = Page::new();
    let [mut first, mut second] = [Beginning::Soup, Beginning::Empty].map(|beginning| page.open(beginning));
    let id = first.send(look(512));
    let Some(Event::Buffers(buffers)) = ask(&mut first, Request::Copy(Rect::centred(Point::splat(512)))).pop() else {
        panic!()
    };
    replies_until(&mut first, |handle| handle.is_pictured(id));
    let (before, bytes) = (first.frame.clone(), page.bytes_received.load(Ordering::Relaxed));

    ask(&mut first, Request::SetState(1));
    ask(&mut second, Request::SetBuffers(buffers));
    assert!(Arc::ptr_eq(&before.picture.unwrap(), first.frame.picture.as_ref().unwrap()));
    assert!(Arc::ptr_eq(&before.buffer.unwrap(), second.frame.buffer.as_ref().unwrap()));
    assert!(page.bytes_received.load(Ordering::Relaxed) - bytes < 4000);
    drop(first);
    ask(&mut second, Request::OpenBuffer);
    assert_eq!(second.frame.population, before.population);
}

#[test]
fn a_copy_stays_in_the_worker_with_its_past_until_the_page_drops_its_ticket() {
    let page = Page::new();
    let [mut first, mut second] = [Beginning::Soup, Beginning::Empty].map(|beginning| page.open(beginning));
    ask(&mut first, Request::Clear(Rect::centred(Point::splat(100))));
    let Some(Event::Duplicated(copy)) = ask(&mut first, Request::Duplicate).pop() else { panic!() };
    ask(&mut second, Request::OpenCopy(copy.clone()));
    assert_eq!(second.frame.population, first.frame.population);
    for handle in [&mut first, &mut second] {
        ask(handle, Request::Undo);
    }
    assert_eq!((second.frame.population, second.frame.can_redo), (first.frame.population, true));

    let free = page.ledger.free();
    drop(copy);
    ask(&mut first, Request::SetState(1));
    assert!(page.ledger.free() > free);
}
