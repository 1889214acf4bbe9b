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
    ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Blend, Bookmark, Check, ChevronDown, ChevronLeft, ChevronRight,
    ChevronUp, ChevronsRight, CircleStop, ClipboardPaste, Copy, Crop, Dices, Eraser, Expand, EyeOff, FastForward, File,
    FlipHorizontal2, FlipVertical2, FolderOpen, Fullscreen, Globe, Hand, Image, Keyboard, Link, ListOrdered,
    LocateFixed, MapPin, Maximize, Menu, Minus, Moon, PaintBucket, Palette, PanelRight, Pause, Pencil, Pipette, Play,
    Plus, Power, Rabbit, Redo2, Rewind, RotateCcw, RotateCw, Save, SaveAll, ScanSearch, Scissors, Search, Shapes, Shrink, Sparkles,
    SprayCan, Sprout, SquareDashed, StepBack, StepForward, SunMoon, Turtle, Undo2, Video, Waves, X
}
