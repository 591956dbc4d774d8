//! Reads only what Vox needs from a server's replies.
//!
//! The `pulseaudio` crate refuses a whole list for one value that it does not know, such as a
//! TrueHD format or a state of PipeWire's. Each field has a tag that gives its length, so those of
//! no interest are passed over unread.

use std::ffi::CStr;

use pulseaudio::protocol::{self, ChannelMap, TagStructReader};

/// The tag of a sample format, which a device has one of.
const SPEC: u8 = b'a';
const RATES: std::ops::RangeInclusive<u32> = 8_000..=384_000;
const USUAL_RATE: u32 = 48_000;

/// A tag and what follows it.
#[derive(Clone, Copy)]
pub(super) struct Field<'a>(&'a [u8]);

impl<'a> Field<'a> {
    pub(super) fn number(self) -> Option<u32> {
        Some(u32::from_be_bytes(self.0.strip_prefix(b"L")?.try_into().ok()?))
    }

    fn text(self) -> Option<&'a CStr> {
        CStr::from_bytes_with_nul(self.0.strip_prefix(b"t")?).ok()
    }

    fn bytes(self) -> Option<&'a [u8]> {
        self.0.strip_prefix(b"x")?.get(4..)
    }

    fn rate(self) -> Option<u32> {
        Some(u32::from_be_bytes(*self.0.last_chunk()?))
    }

    fn channels(mut self) -> Option<ChannelMap> {
        let map: ChannelMap =
            TagStructReader::new(&mut self.0, protocol::MAX_VERSION).read().ok()?;
        (map.num_channels() > 0).then_some(map)
    }
}

/// In order, with those of a property list or a format after its own tag.
pub(super) fn fields(mut reply: &[u8]) -> Vec<Field<'_>> {
    let next = || {
        let (tag, body) = reply.split_first()?;
        let length = match *tag {
            b'N' | b'0' | b'1' | b'P' | b'f' => 0,
            b'B' => 1,
            b'L' | b'V' => 4,
            SPEC => 6,
            b'R' | b'r' | b'T' | b'U' => 8,
            b't' => 1 + body.iter().position(|byte| *byte == 0)?,
            b'x' => 4 + u32::from_be_bytes(*body.first_chunk()?) as usize,
            b'm' => 1 + usize::from(*body.first()?),
            b'v' => 1 + 4 * usize::from(*body.first()?),
            _ => return None,
        };
        reply.split_off(..1 + length).map(Field)
    };
    std::iter::from_fn(next).collect()
}

/// The names of the default sink and source, from the server's account of itself.
pub(super) fn defaults(reply: &[u8]) -> [Option<&CStr>; 2] {
    let fields = fields(reply);
    [5, 6].map(|at| fields.get(at)?.text())
}

/// A sink or a source.
pub(super) struct Entry<'a> {
    pub(super) index: u32,
    pub(super) name: &'a CStr,
    pub(super) description: Option<&'a CStr>,
    pub(super) rate: u32,
    pub(super) channels: Option<ChannelMap>,
    /// For a source, whether it is the monitor of a sink.
    pub(super) is_monitor: bool,
    pub(super) is_bluetooth: bool,
}

pub(super) fn entries(reply: &[u8]) -> Vec<Entry<'_>> {
    // Each begins with its index, name, description and sample format, in every version.
    split(reply, 3).iter().filter_map(|fields| entry(fields)).collect()
}

/// The items of a list, each of which has this many fields `before` its one sample format.
fn split(reply: &[u8], before: usize) -> Vec<Vec<Field<'_>>> {
    let fields = fields(reply);
    let specs = (before..fields.len()).filter(|at| fields[*at].0[0] == SPEC);
    let starts: Vec<usize> = specs.map(|at| at - before).chain([fields.len()]).collect();
    starts.windows(2).map(|span| fields[span[0]..span[1]].to_vec()).collect()
}

/// A property is its key, its length and its value.
fn property<'a>(fields: &[Field<'a>], key: &CStr) -> Option<&'a [u8]> {
    fields.windows(3).find_map(|it| it[2].bytes().filter(|_| it[0].text() == Some(key)))
}

/// A stream from a source.
pub(super) struct Recording<'a> {
    pub(super) source: u32,
    pub(super) has_client: bool,
    pub(super) is_corked: bool,
    pub(super) resampler: Option<&'a CStr>,
    fields: Vec<Field<'a>>,
}

impl Recording<'_> {
    pub(super) fn property(&self, key: &CStr) -> Option<String> {
        let text = CStr::from_bytes_until_nul(property(&self.fields, key)?).ok()?;
        Some(text.to_string_lossy().into())
    }
}

pub(super) fn recordings<'a>(reply: &'a [u8]) -> Vec<Recording<'a>> {
    let recording = |fields: Vec<Field<'a>>| {
        let &[_, _, _, client, source, _, _, _, _, resampler, ..] = &fields[..] else {
            return None;
        };
        // It is the first of its flags.
        let corked = fields.iter().find(|it| matches!(it.0, b"0" | b"1"));
        Some(Recording {
            source: source.number()?,
            has_client: client.number() != Some(u32::MAX),
            is_corked: corked.is_some_and(|it| it.0 == b"1"),
            resampler: resampler.text(),
            fields,
        })
    };
    split(reply, 5).into_iter().filter_map(recording).collect()
}

fn entry<'a>(fields: &[Field<'a>]) -> Option<Entry<'a>> {
    let &[index, name, description, spec, map, _, _, _, monitored, ..] = fields else {
        return None;
    };
    let (name, bus) = (name.text()?, property(fields, c"device.bus").unwrap_or_default());
    Some(Entry {
        index: index.number()?,
        name,
        description: description.text(),
        rate: spec.rate().filter(|rate| RATES.contains(rate)).unwrap_or(USUAL_RATE),
        channels: map.channels(),
        is_monitor: monitored.number() != Some(u32::MAX),
        is_bluetooth: name.to_bytes().starts_with(b"bluez_") || bus.starts_with(b"bluetooth"),
    })
}

#[cfg(test)]
mod tests {
    use pulseaudio::protocol::{Prop, SinkInfo, TagStructWriter};

    use super::*;

    fn sink(name: &CStr) -> Vec<u8> {
        let mut sink = SinkInfo { name: name.into(), ..SinkInfo::new_dummy(7) };
        (sink.sample_spec.sample_rate, sink.volume_steps) = (44_100, Some(0x7777));
        sink.props.set(Prop::DeviceBus, c"bluetooth");
        let mut bytes = Vec::new();
        TagStructWriter::new(&mut bytes, protocol::MAX_VERSION).write(&sink).unwrap();
        bytes
    }

    #[test]
    fn no_odd_value_in_one_device_hides_it_or_its_neighbours() {
        let oddities: [(&[u8], &[u8]); 7] = [
            // TrueHD, and a format that is yet to come.
            (b"fB\x01", b"fB\x07"),
            (b"fB\x01", b"fB\xf0"),
            // The state of a node that has failed.
            (b"L\0\0\0\x01L\0\0\x77\x77", b"L\xff\xff\xff\xfdL\0\0\x77\x77"),
            // A sample format, a channel's place, a port's type and a property's key.
            (b"a\x03\x02", b"a\xff\x02"),
            (b"m\x02\x01\x02", b"m\x02\xff\xff"),
            (b"NL\0\0\0\0tStereo", b"NL\0\0\0\x63tStereo"),
            (b"Ptdevice", b"Pt\0L\0\0\0\0x\0\0\0\0tdevice"),
        ];
        for (usual, odd) in oddities {
            let mut hdmi = sink(c"hdmi");
            let at = hdmi.windows(usual.len()).position(|it| it == usual).unwrap();
            hdmi.splice(at..at + usual.len(), odd.iter().copied());
            let reply = [sink(c"first"), hdmi, sink(c"last")].concat();
            let found = entries(&reply).into_iter().map(|it| (it.name, it.rate, it.is_bluetooth));
            let expected = [c"first", c"hdmi", c"last"].map(|name| (name, 44_100, true));
            assert_eq!(found.collect::<Vec<_>>(), expected, "{odd:?}");
        }
    }

    #[test]
    fn a_reply_that_stops_anywhere_gives_what_came_before() {
        let reply = [sink(c"first"), sink(c"last")].concat();
        for end in reply.len() / 2 + 1..reply.len() {
            assert_eq!(entries(&reply[..end])[0].name, c"first");
        }
    }
}
