//! Joining the ships that fly together, so that a flotilla is the same group in every phase.

use teralife_core::geometry::Point;

use super::groups::{Group, Grouper, LONGEST_SIDE};
use super::track::{Contact, Space, Track};
use super::{Sets, box_around, sorted};

impl Grouper {
    /// Joins those that have one velocity and touch in any phase, until no more do.
    pub(super) fn join_flotillas(&mut self, groups: &mut Vec<Group>) {
        let space = Space { stepper: self.stepper, girth: Point::ZERO };
        loop {
            let mut ships: Vec<Group> = groups.extract_if(.., |group| group.is_ship()).collect();
            ships.sort_by_key(|ship| Track::of(ship).map(|track| track.escort().min.x));
            let tracks: Vec<Track> = ships.iter().filter_map(Track::of).collect();
            let mut sets = Sets::new(ships.len());
            for (number, one) in tracks.iter().enumerate() {
                let right = one.escort().max.x;
                let beside =
                    tracks.iter().zip(0..).skip(number + 1).take_while(|(other, _)| other.escort().min.x <= right);
                for (other, other_number) in beside.filter(|(other, _)| other.velocity() == one.velocity()) {
                    if space.last_meeting(one, other, 0, Contact::Touch).is_some() {
                        sets.join(number, other_number);
                    }
                }
            }

            let mut has_joined = false;
            for mut members in sets.gather(ships.into_iter().zip(0..)) {
                let cells = sorted(members.iter().flat_map(|member| member.cells.iter().copied()));
                // A dense stream of ships is too long to be one group, and each of them is still a ship.
                if members.len() > 1 && box_around(&cells).size().max_element() <= LONGEST_SIDE {
                    groups.push(self.group(cells));
                    has_joined = true;
                } else {
                    groups.append(&mut members);
                }
            }
            if !has_joined {
                return;
            }
        }
    }
}
