//! Edits outlive the program, the GPU and the world that they were made in.

use std::path::Path;

use teralife_engine::Backend;
use teralife_format::library::Location;
use teralife_world::Scheduler;
use teralife_world::testing::{open_gpu, scheduled_world};

use super::*;

fn keeping_drafts(mut session: Session, folder: &Path) -> Session {
    session.keep_drafts_in(Some(folder.into()));
    session
}

/// Draws as a user does, with a pause after it.
fn draw_and_rest(session: &mut Session, x: i64, y: i64) {
    draw(session, x, y);
    session.secure_edits().block_on().unwrap();
}

fn close(mut session: Session, edits: UnsavedEdits) {
    session.close(edits).block_on().unwrap();
}

/// The states of the worlds that the next start offers, sorted.
fn offered(folder: &Path) -> Vec<(u64, String)> {
    let mut next = keeping_drafts(session(""), folder);
    let restored = next.other_drafts().into_iter().map(|draft| {
        execute(&mut next, Request::Restore(draft));
        assert!(next.has_unsaved_edits());
        state(&mut next)
    });
    let mut states: Vec<_> = restored.collect();
    states.sort();
    close(next, UnsavedEdits::Keep);
    states
}

fn extensions(folder: &Path) -> Vec<String> {
    let paths = folder.read_dir().unwrap().map(|file| file.unwrap().path());
    paths.map(|path| path.extension().unwrap().to_str().unwrap().into()).filter(|ending| ending != "lock").collect()
}

#[test]
fn the_last_edit_is_offered_until_it_is_saved_or_discarded() {
    let (folder, own) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    let mut first = keeping_drafts(session(GLIDER), folder);
    evolve(&mut first, 8).unwrap();
    draw_and_rest(&mut first, 9, 9);
    let edited = state(&mut first);
    evolve(&mut first, 8).unwrap();
    assert!(offered(folder).is_empty(), "it is open in another window");
    close(first, UnsavedEdits::Keep);
    assert_eq!((offered(folder), extensions(folder)), (vec![edited.clone()], vec!["tlife".into()]));

    for (name, is_kept) in [("partial.cells", true), ("whole.tlife", false)] {
        let mut next = keeping_drafts(session(""), folder);
        let draft = next.other_drafts().remove(0);
        execute(&mut next, Request::Restore(draft));
        execute(&mut next, Request::Save { path: own.path().join(name), region: None });
        close(next, UnsavedEdits::Keep);
        assert_eq!(offered(folder), Vec::from_iter(is_kept.then(|| edited.clone())));
    }

    let mut last = keeping_drafts(session(GLIDER), folder);
    draw_and_rest(&mut last, 9, 9);
    close(last, UnsavedEdits::Discard);
    assert!(extensions(folder).is_empty());
}

#[test]
fn a_replaced_world_keeps_its_edits_and_an_undone_edit_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = keeping_drafts(session(GLIDER), folder.path());
    let mut expected = Vec::new();
    for x in [9, 11] {
        draw_and_rest(&mut session, x, 9);
        expected.push(state(&mut session));
        execute(&mut session, Request::NewEmpty(Box::default()));
    }
    draw_and_rest(&mut session, 0, 0);
    execute(&mut session, Request::Undo);
    assert!(session.frame(None).has_other_unsaved_edits && !session.has_unsaved_edits());
    close(session, UnsavedEdits::Keep);
    expected.sort();
    assert_eq!(offered(folder.path()), expected);

    let mut next = keeping_drafts(session_of(soup(8, plenty())), folder.path());
    execute(&mut next, Request::DiscardDrafts);
    close(next, UnsavedEdits::Keep);
    assert!(extensions(folder.path()).is_empty());
}

#[test]
fn a_world_too_large_to_copy_keeps_its_origin_and_its_edits() {
    let own = tempfile::tempdir().unwrap();
    let file = own.path().join("origin.tlife");
    let options = WorldOptions { size: Some(GridSize::square(1024)), seed: Some(1), ..WorldOptions::default() };
    let hybrid = WorldOptions { scheme: Some(Scheme::Hybrid), ..options.clone() };
    for opening in [
        Request::NewSoup(options.into()),
        Request::NewSoup(hybrid.into()),
        Request::Open(Location::Disk(file.clone()), Box::default()),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut session = keeping_drafts(session_of(soup(600, plenty())), folder.path());
        execute(&mut session, Request::Save { path: file.clone(), region: None });
        session.history = History::new(plenty().ledger.part(0));
        execute(&mut session, opening);
        evolve(&mut session, 5).unwrap();
        execute(&mut session, Request::Clear(Rect::at(Point::splat(-9), Point::splat(40))));
        session.secure_edits().block_on().unwrap();
        evolve(&mut session, 6).unwrap();
        execute(&mut session, Request::SetRule("B36/S23".parse().unwrap()));
        evolve(&mut session, 7).unwrap();
        execute(&mut session, Request::RandomFill { area: "0,0,300,9".parse().unwrap(), density: 0.5, gradient: None });
        let edited = (state(&mut session), cells(&mut session));
        close(session, UnsavedEdits::Keep);
        assert_eq!(extensions(folder.path()), ["edits"]);

        let mut next = keeping_drafts(self::session(""), folder.path());
        let draft = next.other_drafts().remove(0);
        execute(&mut next, Request::Restore(draft));
        assert!((state(&mut next), cells(&mut next)) == edited);
        assert_eq!(next.world.rule().to_string(), "B36/S23");
    }
}

#[test]
fn the_first_version_of_a_file_of_edits_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let mut expected = session("");
    let soup = WorldOptions {
        size: Some(GridSize::square(40)),
        seed: Some(1),
        scheme: Some(Scheme::Hybrid),
        ..WorldOptions::default()
    };
    execute(&mut expected, Request::NewSoup(soup.into()));
    evolve(&mut expected, 5).unwrap();
    execute(&mut expected, Request::Clear(Rect::at(Point::splat(2), Point::splat(9))));
    evolve(&mut expected, 6).unwrap();
    execute(&mut expected, Request::SetRule("B36/S23".parse().unwrap()));
    let expected_world = (state(&mut expected), expected.world.header());

    let draft = crate::Draft(folder.path().join("1-0-soup"));
    std::fs::write(draft.0.with_extension("edits"), include_bytes!("../../../../tests/worlds/soup.edits")).unwrap();
    let mut restored = session("");
    execute(&mut restored, Request::Restore(draft));
    assert_eq!((state(&mut restored), restored.world.header()), expected_world);
}

#[test]
fn after_a_lost_gpu_the_world_goes_on_with_its_edits_and_its_history() {
    let gpu = open_gpu();
    let scheduler = Scheduler::among(vec![gpu.clone().shared(), cpu()]);
    let mut sessions = [session_of(scheduled_world(scheduler, Grid::Open, picture(GLIDER))), session(GLIDER)];
    for session in &mut sessions {
        execute(session, Request::Step);
        draw_and_rest(session, 3, 3);
        execute(session, Request::Step);
    }
    let [session, twin] = &mut sessions;
    assert!(session.world.backend().adapter().is_some());
    gpu.gpu().device.destroy();
    let digest = session.despite_lost_gpu(async |session| session.world.live_digest().await).block_on().unwrap();
    assert_eq!((session.world.generation(), digest.to_string()), state(twin));
    for request in [Request::Step, Request::Reset, Request::StepBack] {
        execute(session, request.clone());
        execute(twin, request);
        assert_eq!(state(session), state(twin));
    }
}

#[test]
fn edits_that_reset_goes_back_past_stay_among_the_unsaved_worlds_until_undo_returns_to_them() {
    for (undoes, is_start_edited) in [(false, false), (false, true), (true, false), (true, true)] {
        let folder = tempfile::tempdir().unwrap();
        let mut session = keeping_drafts(session(GLIDER), folder.path());
        let mut expected = Vec::new();
        if is_start_edited {
            draw_and_rest(&mut session, 30, 30);
            expected.push(state(&mut session));
        }
        evolve(&mut session, 20).unwrap();
        draw(&mut session, 40, 40);
        expected.push(state(&mut session));
        evolve(&mut session, 30).unwrap();
        for request in [Request::Reset, Request::Reset].into_iter().chain(undoes.then_some(Request::Undo)) {
            execute(&mut session, request);
            session.secure_edits().block_on().unwrap();
        }
        assert_eq!(session.other_drafts().len(), usize::from(!undoes));
        close(session, UnsavedEdits::Keep);
        assert_eq!(offered(folder.path()), expected, "{undoes} {is_start_edited}");
    }
}

#[test]
fn comments_that_reset_takes_back_to_a_saved_start_are_unsaved() {
    for comments in [vec![], vec!["Lane 3".to_string()]] {
        let folder = tempfile::tempdir().unwrap();
        let mut session = keeping_drafts(session(GLIDER), folder.path());
        evolve(&mut session, 8).unwrap();
        draw_and_rest(&mut session, 9, 9);
        let notes = teralife_format::Notes::new(None, None, comments.clone());
        execute(&mut session, Request::SetNotes(notes));
        execute(&mut session, Request::Reset);
        assert_eq!((session.world.generation(), &session.world.notes().comments), (0, &comments));
        assert_eq!(session.has_unsaved_edits(), !comments.is_empty());
        close(session, UnsavedEdits::Keep);
        assert_eq!(offered(folder.path()).iter().any(|state| state.0 == 0), !comments.is_empty());
    }
}
