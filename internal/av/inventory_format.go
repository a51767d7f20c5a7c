package av

// #include "inventory.h"
import "C"

import "unsafe"

// FormatInfo describes a muxer or a demuxer.
type FormatInfo struct {
	// Name and Extensions are lists with commas.
	Name, Summary, Extensions string
	IsDevice                  bool
	Options                   OptionTable
	// MIMEType and the default codecs are those of a muxer.
	MIMEType               string
	Video, Audio, Subtitle CodecID

	muxer   *C.AVOutputFormat
	demuxer *C.AVInputFormat
}

// ListMuxers returns the muxers and the output devices.
func ListMuxers() (all []FormatInfo) {
	registerDevices()
	for _, c := range iterated(func(at *unsafe.Pointer) *C.AVOutputFormat { return C.av_muxer_iterate(at) }) {
		all = append(all, FormatInfo{
			Name: C.GoString(c.name), Summary: C.GoString(c.long_name), Extensions: C.GoString(c.extensions),
			IsDevice: bool(C.gf_class_is_device(c.priv_class)), Options: OptionTable{c.priv_class, C.AV_OPT_FLAG_ENCODING_PARAM},
			MIMEType: C.GoString(c.mime_type), Video: CodecID(c.video_codec), Audio: CodecID(c.audio_codec), Subtitle: CodecID(c.subtitle_codec),
			muxer: c,
		})
	}
	return all
}

// ListDemuxers returns the demuxers and the input devices.
func ListDemuxers() (all []FormatInfo) {
	registerDevices()
	for _, c := range iterated(func(at *unsafe.Pointer) *C.AVInputFormat { return C.av_demuxer_iterate(at) }) {
		all = append(all, FormatInfo{
			Name: C.GoString(c.name), Summary: C.GoString(c.long_name), Extensions: C.GoString(c.extensions),
			IsDevice: bool(C.gf_class_is_device(c.priv_class)), Options: OptionTable{c.priv_class, C.AV_OPT_FLAG_DECODING_PARAM},
			demuxer: c,
		})
	}
	return all
}

// DeviceInfo describes a camera, a sound card or the like.
type DeviceInfo struct {
	Name, Summary string
	IsDefault     bool
	Kinds         []StreamKind
}

// FindDevices asks the system for the devices that the format can open.
func (f FormatInfo) FindDevices(options Options) (found []DeviceInfo, err error) {
	var dictionary *C.AVDictionary
	options.store(&dictionary)
	defer C.av_dict_free(&dictionary)
	var list *C.AVDeviceInfoList
	defer C.avdevice_free_list_devices(&list)
	Capture(func() {
		if f.muxer != nil {
			err = check(C.avdevice_list_output_sinks(f.muxer, nil, dictionary, &list))
		} else {
			err = check(C.avdevice_list_input_sources(f.demuxer, nil, dictionary, &list))
		}
	})
	if err != nil {
		return nil, err
	}
	for i, c := range unsafe.Slice(list.devices, list.nb_devices) {
		device := DeviceInfo{Name: C.GoString(c.device_name), Summary: C.GoString(c.device_description), IsDefault: i == int(list.default_device)}
		for _, kind := range unsafe.Slice(c.media_types, c.nb_media_types) {
			device.Kinds = append(device.Kinds, StreamKind(kind))
		}
		found = append(found, device)
	}
	return found, nil
}

// ListProtocols returns the names of the protocols that can read, and of those that can write.
func ListProtocols() (reading, writing []string) {
	list := func(output C.int) (names []string) {
		for _, name := range iterated(func(at *unsafe.Pointer) *C.char { return C.avio_enum_protocols(at, output) }) {
			names = append(names, C.GoString(name))
		}
		return names
	}
	return list(0), list(1)
}

// ProtocolOptionTable returns the options of the protocol of a name.
func ProtocolOptionTable(name string) OptionTable {
	return OptionTable{C.avio_protocol_get_class(cString(name)), readingOrWriting}
}

// ListDispositions returns the names of the marks that a stream can have.
func ListDispositions() (names []string) {
	for bit := range 31 {
		if name := C.av_disposition_to_string(C.int(1) << bit); name != nil {
			names = append(names, C.GoString(name))
		}
	}
	return names
}
