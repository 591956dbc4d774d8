//! Which of Core Audio's devices are on Bluetooth. cpal does not ask.

use vox_proto::playback::Device;

/// `kAudioDeviceTransportTypeBluetooth` and `kAudioDeviceTransportTypeBluetoothLE`.
const TRANSPORTS: [&[u8; 4]; 2] = [b"blue", b"blea"];

/// The name and the transport type of each device.
#[cfg(target_os = "macos")]
pub(super) fn transports() -> Vec<(String, u32)> {
    use coreaudio::audio_unit::macos_helpers as system;

    let describe =
        |id| system::get_device_name(id).ok().zip(system::get_device_transport_type(id).ok());
    system::get_audio_device_ids().into_iter().flatten().filter_map(describe).collect()
}

/// It goes by name, since cpal keeps a device's number to itself.
pub(super) fn mark(device: &mut Device, transports: &[(String, u32)]) {
    device.bluetooth = (transports.iter()).any(|(name, transport)| {
        *name == device.name && TRANSPORTS.contains(&&transport.to_be_bytes())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_on_bluetooth_if_one_of_its_name_is() {
        let transports = [
            ("AirPods", 0x626c_7565),
            ("Hearing aid", 0x626c_6561),
            ("Speakers", 0x626c_746e),
            ("Monitor", 0x6864_6d69),
            // Plugged in as well as paired. A needless lead-in costs less than a lost word.
            ("Headset", 0x7573_6220),
            ("Headset", 0x626c_7565),
        ]
        .map(|(name, transport)| (name.to_owned(), transport));
        for (name, expected) in [
            ("AirPods", true),
            ("Hearing aid", true),
            ("Headset", true),
            ("Speakers", false),
            ("Monitor", false),
            ("Gone", false),
        ] {
            let mut device = Device { name: name.into(), ..Device::default() };
            mark(&mut device, &transports);
            assert_eq!(device.bluetooth, expected, "{name}");
        }
    }
}
