//! The sessions that a page's worker opens.

use teralife_core::colour::Scheme;
use teralife_core::error::Result;
use teralife_core::geometry::{GridSize, Topology};
use teralife_core::platform::host;
use teralife_core::task::Task;
use teralife_engine::EngineKind;
use teralife_format::RuleFolders;
use teralife_render::view::{Palette, Renderer};
use teralife_session::{Beginning, Draft, Session, WorkerServer};
use teralife_world::{Edges, Hardware, RunLength, Scheduler, WorldFactory, WorldOptions};

pub fn server(engine: EngineKind) -> Result<WorkerServer> {
    let scheduler = Scheduler::new(Hardware { engine, ..Hardware::default() })?;
    let ledger = Task::on_this_machine().ledger;
    Ok(WorkerServer::new(Box::new(host::post_to_page), move |beginning, progress| {
        let task = Task { ledger: ledger.clone(), progress };
        Box::pin(open(WorldFactory::new(scheduler.clone(), task, options_for(beginning)), beginning))
    }))
}

pub fn options_for(beginning: Beginning) -> WorldOptions {
    match beginning {
        // It is smaller than on a desktop, because it may have only one core of a phone.
        Beginning::Soup => WorldOptions {
            scheme: Some(Scheme::Hybrid),
            size: Some(GridSize::square(1024)),
            gradient: crate::usual_palette(),
            ..WorldOptions::default()
        },
        Beginning::Empty => WorldOptions { edges: Some(Edges::Named(Topology::Open)), ..WorldOptions::default() },
    }
}

/// The rule files that the user has picked or dropped.
pub fn handed_rules() -> RuleFolders {
    RuleFolders::of_this_user(&[".".into()])
}

async fn open(mut factory: WorldFactory, beginning: Beginning) -> Result<Session> {
    // The GPU is checked for colours and a torus, whatever the first world is.
    let soup = WorldFactory { flags: options_for(Beginning::Soup), ..factory.clone() }.soup_summary()?;
    factory.scheduler.prepare(&soup, RunLength::Endless).await?;
    let mut world = if beginning == Beginning::Soup { factory.soup().await? } else { factory.empty().await? };
    world.start_journal(None);
    // The window chooses the palette.
    let renderer =
        Renderer { shows_icons: true, fonts: &[crate::panels::theme::TEXT], ..Renderer::new(Palette::DARK, None) };
    let mut session = Session::for_editing(world, renderer, WorldOptions::default()).await?;
    session.rule_folders = handed_rules();
    session.keep_drafts_in(Draft::usual_folder());
    session.keep_constantly();
    Ok(session)
}
