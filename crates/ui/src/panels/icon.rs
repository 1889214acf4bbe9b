//! The icons that the panels use. `build.rs` cuts Lucide's font down to these, as all of it would be a tenth of the
//! site's download.

macro_rules! icons {
    ($($name:ident),+) => {
        #[derive(Clone, Copy, strum::VariantArray)]
        pub enum Icon {
            $($name),+
        }

        impl Icon {
            pub fn unicode(self) -> char {
                match self {
                    $(Self::$name => lucide_icons::Icon::$name.unicode()),+
                }
            }
        }
    };
}

icons! {
    Anchor, ArrowDown, ArrowDownLeft, ArrowDownRight, ArrowLeft, ArrowRight, ArrowUp, ArrowUpLeft, ArrowUpRight, Blend, Bookmark, BrushCleaning, Check, ChevronDown, ChevronLeft,
    ChevronRight, ChevronUp, ChevronsRight, CircleQuestionMark, CircleStop, Clapperboard, ClipboardPaste, Columns2, Combine, Copy,
    CopyPlus, Crop, Crosshair, Dices, Equal, Eraser, Expand, Eye, EyeOff, FastForward, File, FileCode, FilePlus, Flag, FlipHorizontal2,
    FlipVertical2, FolderOpen, FolderPlus, Footprints, Fullscreen, GitBranch, Globe, Grid2x2, Grid3x3, Hand, Hash, Highlighter, History, Image,
    Layers2, Link, Link2, ListOrdered, LocateFixed, Map, MapPin, Maximize, Menu, MessageSquareText, Minus, Moon, Move, PaintBucket,
    Palette, PanelRight, Pause, Pencil, Pipette, Play, Plus, Power, Rabbit, Rainbow, Redo2, Repeat, Rewind, RotateCcw, RotateCw, Save,
    SaveAll, Scale, ScanSearch, Scissors, Search, Shapes, Shrink, Sparkles, SprayCan, Sprout, SquareDashed, SquareX, StepBack,
    StepForward, SunMoon, Tag, Terminal, Turtle, Undo2, Video, Waves, X, ZoomIn
}
