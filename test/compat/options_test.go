package compat_test

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// makeTranscoderFiles has four seconds at 25 fps, with B-frames and a keyframe every ten frames.
func makeTranscoderFiles(t *testing.T) folder {
	t.Helper()
	dir := newFolder(t)
	bars := []testmedia.Bar{
		{At: 520 * time.Millisecond, Area: image.Rect(8, 40, 48, 48)}, {At: time.Second},
		{At: 2 * time.Second, Area: image.Rect(40, 8, 80, 16)}, {At: 3 * time.Second},
	}
	for name, text := range map[string]string{
		"words.srt": "1\n00:00:00,500 --> 00:00:01,500\nHello, <i>there</i>\n\n2\n00:00:01,200 --> 00:00:02,000\nGrüße\n\n" +
			"3\n00:00:03,000 --> 00:00:03,500\nBye\n",
		"latin.srt": "1\n00:00:00,500 --> 00:00:01,500\nGr\xfc\xdfe\n",
		"tags.txt": ";FFMETADATA1\ntitle=Other\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=1240\ntitle=One\n" +
			"[CHAPTER]\nTIMEBASE=1/1000\nSTART=1240\nEND=4000\ntitle=Two\n",
		"bars.sup": string(testmedia.BluRaySubtitles(image.Pt(96, 54), bars...)),
		"layers.ass": "[Script Info]\nScriptType: v4.00+\n[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n" +
			strings.Repeat("Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,Sign\n", 3),
		"font.ttf": "not really a typeface...",
	} {
		require.NoError(t, os.WriteFile(dir.path(name), []byte(text), 0o600))
	}
	for _, command := range []string{
		"-filter_complex testsrc2=s=96x54:d=4;sine=r=48000:d=4 -c:v libx264 -preset veryfast -g 10 -sc_threshold 0 -b_strategy 0 " +
			"-metadata title=Film -metadata creation_time=2020-01-02T03:04:05Z -metadata:s:a language=fin a.mp4",
		"-i a.mp4 -c copy -output_ts_offset 100 a.ts",
		"-i a.mp4 -i words.srt -i tags.txt -c copy -c:a pcm_s16le -c:s srt -attach font.ttf -metadata:s:t mimetype=font/ttf a.mkv",
		"-copyts -i a.mkv -i bars.sup -map 0:v -map 1 -c copy bars.mkv",
		"-i a.mp4 -frames:v 1 cover.png -t 1 -profile:v baseline bare.h264 -t 1 -c:v mpeg4 -vtag xvid -c:a mp3 a.avi",
		"-filter_complex testsrc2=s=96x64:r=50:d=0.4,interlace -flags +ildct+ilme -c:v mpeg2video -q:v 2 fields.ts",
	} {
		dir.ffmpeg(t, command)
	}
	return dir
}

// beside returns a new folder with links to the files of another.
func (f folder) beside(t *testing.T) folder {
	t.Helper()
	other := newFolder(t)
	files, err := os.ReadDir(string(f))
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.Link(f.path(file.Name()), other.path(file.Name())))
	}
	return other
}

// report returns what ffprobe says of the only file whose name starts with "out.", without its names and line ends.
func (f folder) report(t *testing.T, entries string) string {
	t.Helper()
	outputs, err := filepath.Glob(f.path("out.*"))
	require.NoError(t, err)
	require.Len(t, outputs, 1)
	text, _ := f.run(t, "ffprobe", "-v error -count_packets -of csv=p=0 "+entries, outputs[0])
	return strings.Join(strings.FieldsFunc(string(text), func(char rune) bool { return char == ',' || char == '\n' }), " ")
}

// optionCase is a command, the question to ask ffprobe of its output, and a part of the answer.
type optionCase struct{ command, entries, want string }

const (
	videoTimes = "-select_streams v -show_entries packet=pts_time"
	soundTimes = "-select_streams a -show_entries packet=pts_time"
	cueTimes   = "-select_streams s -show_entries packet=pts_time,duration_time"
	frameCount = "-show_entries stream=nb_read_packets"
	codecs     = "-show_entries stream=codec_name"
	rotation   = "-show_entries stream=width,height:stream_side_data=rotation"
	keyframes  = "-skip_frame nokey -select_streams v -show_entries frame=pts_time"
	fast       = " -c:v libx264 -preset ultrafast -fps_mode passthrough "
)

// likeFFmpeg must get ffmpeg's whole answer.
var likeFFmpeg = map[string]optionCase{
	"a codec for each stream": {"-i a.mp4 -map v:0 -map v -map 0:a -map a:0? -c:v:0 mpeg4 -codec:v:1 copy -c:a flac -c:3 ac3 out.mkv", codecs, "mpeg4 h264 flac ac3"},
	"the later setting wins":  {"-i a.mp4 -map 0:v -map 0:v -c:v:0 mpeg4 -c:v ffv1 -s:v:1 32x18 out.mkv", "-show_entries stream=codec_name,width", "ffv1 96 ffv1 32"},
	"filters and rates": {"-i a.mp4 -map 0:v -map 0:v -filter:v:0 scale=48:26 -r:v:1 5 -pix_fmt:v:1 gray -c:v ffv1 -fps_mode cfr out.nut",
		"-show_entries stream=width,pix_fmt,r_frame_rate", "48 yuv420p 25/1 96 gray 5/1"},
	"sound for each stream": {"-i a.mp4 -map a -map a -ar:a:0 8k -ac:1 2 -sample_fmt:a:0 s16 -r:a 48000 -c flac out.mka",
		"-show_entries stream=sample_fmt,sample_rate,channels", "s16 8000 1 s32 48000 2"},
	"a layout":                                {"-i a.mp4 -ch_layout 2.1 out.wav", "-show_entries stream=channel_layout", "2.1"},
	"hidden input streams":                    {"-an -i a.mp4 -vn -i a.ts -map 0 -map 1 -c copy out.mkv", "-show_entries stream=codec_type", "video audio"},
	"a label with no number":                  {"-i a.mp4 -an -filter_complex [v]crop=8:8 out.mkv", "-show_entries stream=width", "8"},
	"a decoder of sound":                      {"-f s16le -acodec pcm_u8 -ar 8000 -ac 2 -i font.ttf out.wav", "-show_entries stream=channels", "2"},
	"channels that lavfi knows better":        {"-f lavfi -ac 2 -i sine=d=0.1 out.wav", "-show_entries stream=channels,duration", "1 0.1"},
	"copy, and what only an encoder could do": {"-i a.mp4 -c copy -pix_fmt yuv444p -ar 8000 -crf 1 out.mkv", "-show_entries stream=pix_fmt,sample_rate", "yuv420p 48000"},

	"a profile with no specifier":    {"-i a.mp4 -t 0.1 -profile baseline out.mp4", "-show_entries stream=profile", "Constrained Baseline LC"},
	"a specifier that means nothing": {"-i a.mp4 -t:v 0.2 -an:0 -y:v out.mp4", frameCount, "5"},
	"a stream by its PID":            {"-i a.ts -map #0x101 -filter_complex [i:0x100]crop=8:8 -t 0.1 out.nut", "-show_entries stream=codec_type", "video audio"},
	"a copy that keeps its own":      {"-r 50 -i a.mp4 -an -c copy out.mkv", "-show_entries format=duration", "4.0"},
	"a picture copied in a loop":     {"-loop 1 -framerate 2 -i cover.png -c copy -t 2 out.mkv", videoTimes, "0.000000 0.500000 1.000000 1.500000"},
	"a copy with new labels": {"-i a.mp4 -an -c copy -color_primaries bt709 -color_trc bt709 -colorspace bt709 -color_range tv out.mkv",
		"-show_entries stream=color_primaries,color_transfer,color_space", "bt709 bt709 bt709"},
	"a copy of AVI":       {"-i a.avi -c copy -bsf:v mpeg4_unpack_bframes out.avi", "-show_entries stream=codec_tag_string,nb_frames", "xvid"},
	"an aspect, rounded":  {"-i a.mp4 -t 0.1 -an -aspect 1.3333 out.mp4", "-show_entries stream=sample_aspect_ratio", "3:4"},
	"a negative seek":     {"-ss -0.48 -i a.mp4 -an -t 0.6" + fast + "out.mkv", videoTimes, "0.480000"},
	"subtitles in layers": {"-i layers.ass -i layers.ass -map 0 -map 1 -c:0 copy -c:1 srt out.mkv", cueTimes, strings.Repeat("1.000000 ", 11) + "1.000000"},

	"kept times":                 {"-ss 1.3 -i a.ts -copyts -an" + fast + "-muxdelay 0 out.ts", videoTimes, "102.680000 102.72"},
	"kept times of sound":        {"-ss 1.3 -i a.mkv -copyts -vn -sn -c:a ac3 -muxdelay 0 out.ts", soundTimes, "1.29"},
	"kept times of a copy":       {"-ss 1.3 -t 1 -i a.mp4 -copyts -c copy -an -avoid_negative_ts disabled out.ts", videoTimes, "2.600000 2.760000"},
	"kept times of copied sound": {"-ss 1.3 -i a.mp4 -copyts -c:a copy" + fast + "-avoid_negative_ts disabled out.ts", soundTimes, "2.7"},
	"kept times, from zero":      {"-ss 1.3 -i a.ts -copyts -start_at_zero -an" + fast + "-muxdelay 0 out.ts", videoTimes, "1.32"},
	"kept times, to an end":      {"-ss 1 -i a.mp4 -copyts -to 1.2 -an" + fast + "out.mkv", videoTimes, "1.000000 1.040000 1.080000 1.120000 1.160000"},
	"kept times at a rate":       {"-ss 1 -i a.mp4 -copyts -an -vf fps=5 -r 5 -c:v mpeg4 out.mkv", videoTimes, "1.000000 1.200000"},
	"filters see kept times":     {"-ss 1 -i a.mp4 -copyts -an -vf trim=2:2.1" + fast + "out.mkv", videoTimes, "2.000000 2.040000 2.080000"},
	"an inexact seek":            {"-noaccurate_seek -ss 1.1 -i a.mp4 -copyts -an" + fast + "out.mkv", videoTimes, "0.800000 0.840000"},
	"a seek by timestamp":        {"-seek_timestamp 1 -ss 105 -i a.ts -an" + fast + "out.mkv", frameCount, "10"},
	"from the end":               {"-sseof -0.2 -i a.mp4 -an" + fast + "out.mkv", frameCount, "5"},
	"an offset":                  {"-i a.mp4 -itsoffset 0.48 -i a.mp4 -map 1:v -map 0:a -c:a pcm_s16le" + fast + "out.mkv", videoTimes, "0.480000 0.520000"},
	"an offset of a copy":        {"-itsoffset 0.5 -i a.mkv -map a -c copy out.mka", soundTimes, "0.5"},
	"stretched times":            {"-itsscale 2 -i a.mp4 -an -c copy out.mkv", videoTimes, "0.320000"},
	"a copy after its start":     {"-ss 1 -i a.mp4 -an -c copy -copypriorss 0 out.mkv", frameCount, "70"},
	"a highest rate":             {"-i a.mp4 -map v -map v -fpsmax:0 10 -fpsmax:1 50 -c:v mpeg4 out.avi", "-show_entries stream=r_frame_rate", "10/1 25/1"},
	"a time base":                {"-i a.mp4 -an -t 0.1 -time_base 1/50000 out.mp4", "-show_entries stream=time_base", "1/50000"},

	"keyframes at times":      {"-i a.mp4 -an" + fast + "-force_key_frames 2,0:00:00.99,3.03 out.mkv", keyframes, "0.000000 1.000000 2.000000 3.040000"},
	"keyframes by formula":    {"-ss 1 -i a.mp4 -copyts -an" + fast + "-force_key_frames expr:gte(t,n_forced*1.2) out.mkv", keyframes, "1.000000 2.200000 3.400000"},
	"keyframes by count":      {"-i a.mp4 -an" + fast + "-force_key_frames expr:if(isnan(prev_forced_n),1,eq(n,prev_forced_n+45)) out.mkv", keyframes, "1.800000 3.600000"},
	"keyframes of the source": {"-i a.mp4 -an -t 1 -vf scale=48:28,hflip" + fast + "-force_key_frames source out.mkv", keyframes, "0.000000 0.400000 0.800000"},
	"keyframes at chapters":   {"-i a.mkv -an -sn" + fast + "-force_key_frames chapters-0.2 out.mp4", keyframes, "1.040000"},

	"an aspect":           {"-i a.mp4 -t 0.1 -an -s 64x64 -aspect 16:9 out.mp4", "-show_entries stream=sample_aspect_ratio,display_aspect_ratio", "16:9 16:9"},
	"an aspect of a copy": {"-i a.mp4 -an -c copy -aspect 4:3 out.mp4", "-show_entries stream=display_aspect_ratio", "4:3"},
	"tags of codecs":      {"-i a.mp4 -t 0.1 -c:v mpeg4 -vtag xvid -c:a pcm_s16le -atag 1 out.avi", "-show_entries stream=codec_tag", "0x64697678"},
	"roles": {"-i a.mp4 -map a -map a -map a -c copy -disposition:0 0 -disposition:a:1 +forced -disposition:2 comment out.mka",
		"-show_entries stream_disposition=default,forced,comment", "0 0 0 1 0 1 0 1 0"},
	"the first is the default": {"-i a.ts -map a -map a -c copy out.nut", "-show_entries stream_disposition=default", "1 0"},
	"a cover": {"-i a.mp4 -i cover.png -map 0 -map 1 -c copy -c:v:1 mjpeg -disposition:v:1 attached_pic out.mp4",
		"-show_entries stream=codec_name:stream_disposition=attached_pic", "mjpeg 1"},
	"bitstream filters":         {"-i a.mp4 -c copy -bsf:v h264_metadata=level=5.1,noise=drop=not(key) -an out.mkv", "-show_entries stream=level,nb_read_packets", "51 10"},
	"filters behind an encoder": {"-i a.mp4 -an -t 1" + fast + "-bsf:v setts=ts=TS*2 out.mkv", videoTimes, "0.000000 0.080000"},
	"programs and their numbers": {"-i a.mp4 -map 0 -c copy -streamid 1:0x200 -program title=News:program_num=7:st=0 -program st=1 out.ts",
		"-show_entries program=program_num:program_stream=id:program_tags=service_name:stream=id", "7 News 0x100"},
	"a delay":    {"-i a.mp4 -c copy -an -frames:v 1 -muxdelay 0.25 out.ts", videoTimes, "0.58"},
	"a timecode": {"-i a.mp4 -t 0.2 -an -timecode 10:00:00:05 out.mov", "-show_entries stream_tags=timecode", "10:00:00:05"},
	"in MPEG-2":  {"-i a.mp4 -t 0.2 -an -timecode 10:00:00:05 out.m2v", "-show_entries frame_tags=timecode", "10:00:00:05"},
	"a date":     {"-i a.mp4 -c copy -timestamp 2001-02-03T04:05:06Z out.mp4", "-show_entries format_tags=creation_time", "2001-02-03T04:05:06"},
	"a DVD":      {"-i a.mp4 -t 0.2 -target pal-dvd -b:a 192k out.mpg", "-select_streams v -show_entries stream=codec_name,width,height,r_frame_rate", "mpeg2video 720 576 25/1"},
	"no version": {"-i a.mp4 -t 0.1 -bitexact out.mka", "-show_entries format_tags=encoder", "Lavf"},
	"fewer bits": {"-i a.mp4 -t 0.1 -an -pix_fmt gray16le -bits_per_raw_sample 10 -c:v ffv1 out.mkv", "-show_entries stream=bits_per_raw_sample", "10"},

	"the date is kept if asked": {"-i a.mp4 -map_metadata 0 -c copy out.mp4", "-show_entries format_tags=creation_time,title", "2020-01-02T03:04:05.000000Z Film"},
	"tags of another file":      {"-i a.mp4 -i tags.txt -map_metadata 1 -c copy out.mkv", "-show_entries format_tags=title:chapter_tags=title:stream_tags=language", "fin One Two Other"},
	"tags of a stream":          {"-i a.mp4 -map_metadata 0:s:a -map_metadata:s:v 0:g -c copy out.nut", "-show_entries format_tags=language:stream_tags=title", "Film fin"},
	"no tags":                   {"-i a.mkv -map_metadata -1 -metadata:c:1 title=Last -c copy out.mkv", "-show_entries format_tags=title:chapter=start_time:chapter_tags=title", "1.240000 Last"},
	"chapters that are moved":   {"-i a.mp4 -itsoffset 1 -i tags.txt -map_chapters 1 -c copy out.mkv", "-show_entries chapter=start_time", "1.000000 2.240000"},
	"only tags":                 {"-i a.mkv -f ffmetadata out.txt", "-show_entries chapter_tags=title", "One Two"},
	"an attachment": {"-i a.mp4 -c copy -attach font.ttf -metadata:s:t mimetype=font/ttf out.mkv",
		"-select_streams t -show_entries stream=extradata_size:stream_tags=filename,mimetype", "24 font.ttf font/ttf"},

	"subtitles for Matroska":  {"-i a.mkv -t 1" + fast + "out.mkv", codecs, "h264 vorbis ass"},
	"subtitles for MP4":       {"-i a.mkv -an -c:v copy -c:s mov_text out.mp4", "-select_streams s " + codecs, "mov_text"},
	"subtitles for the web":   {"-i a.mkv out.vtt", cueTimes, "1.2"},
	"subtitles, delayed":      {"-itsoffset 2 -i words.srt out.ass", cueTimes, "2.500000 1.000000 3.200000"},
	"subtitles that overlap":  {"-fix_sub_duration -i words.srt -c:s srt -t 2 out.srt", cueTimes, "0.500000 0.700000"},
	"subtitles in Latin-1":    {"-sub_charenc cp1252 -i latin.srt out.vtt", "-show_entries packet=size", "7"},
	"bitmaps for a broadcast": {"-i bars.mkv -map 0 -c:v copy -c:s dvbsub -muxdelay 0 out.ts", "-select_streams s " + codecs, "dvb_subtitle"},
}

// ownAnswers are for options that only some versions of ffmpeg have, and for where it falls short.
var ownAnswers = map[string]optionCase{
	"a map that names a leader":   {"-i a.mp4 -map 0:1,0:0 -c:a flac out.mkv", codecs, "flac"},
	"no chapters to drop tags of": {"-i a.mp4 -map_metadata:c -1 -c copy out.mkv", "-show_entries format_tags=title", "Film"},
	"frames of sound":             {"-i a.mp4 -vn -aframes 7 -c:a ac3 out.ac3", frameCount, "7"},
	"no tags of streams":          {"-i a.mp4 -map_metadata:s -1 -c copy out.nut", "-show_entries format_tags=title:stream_tags=language", "Film"},
	"a slow picture and the shortest": {"-loop 1 -framerate 1/3 -i cover.png -i a.mp4 -map 0 -map 1:a -r 10 -shortest -c:a copy out.mp4",
		"-show_entries stream=duration", "4.000000 4.000000"},
	"prefixes for specifiers": {"-i a.mp4 -t 0.1 -vprofile main -vlevel 3.1 -aprofile aac_low out.mp4", "-show_entries stream=profile,level", "Main 31 LC"},
	"only keyframes":          {"-discard:v nokey -i a.mp4 -an" + fast + "out.mkv", frameCount, "10"},
	"a copy with no keyframe": {"-i a.mp4 -ss 0.9 -an -c copy -copyinkf out.nut", frameCount, "79"},
	"the muxer's flag shortest": {"-i a.mp4 -loop 1 -framerate 1 -i cover.png -map 0:a -map 1 -fflags +shortest -c:a copy -c:v libx264 out.mp4",
		"-show_entries stream=duration", "4.000000 4.000000"},
	"subtitles with no cue":      {"-ss 3.9 -i words.srt out.vtt", "-show_entries format=format_name", "webvtt"},
	"a copy at another rate":     {"-r 50 -i bare.h264 -c copy out.mp4", "-show_entries stream=avg_frame_rate,duration", "50/1 0.500000"},
	"a turn of a copy":           {"-display_rotation 90 -i a.mp4 -an -c copy out.mp4", rotation, "96 54 90"},
	"a turn that is applied":     {"-display_rotation:v:0 -90 -i a.mp4 -an -t 0.1 out.mp4", rotation, "54 96"},
	"a turn in a tag":            {"-i a.mp4 -an -c copy -metadata:s:v rotate=90 out.mp4", rotation, "96 54 90"},
	"filters before a copy":      {"-bsf:v h264_metadata=level=5.1,noise=drop=not(key) -i a.mp4 -an -c copy out.mkv", "-show_entries stream=level,nb_read_packets", "51 10"},
	"inputs of one clock":        {"-i a.mp4 -isync 0 -ss 2 -i a.mp4 -map 1:v -frames:v 1" + fast + "out.mkv", videoTimes, "2.000000"},
	"sound that starts late":     {"-async 1 -itsoffset 1 -t 1 -i a.mp4 out.wav", "-show_entries stream=duration", "2.000000"},
	"frames evenly spaced":       {"-i a.mp4 -an -vf select=not(mod(n\\,40)) -c:v ffv1 -fps_mode drop out.mkv", videoTimes, "0.000000 0.040000 0.080000"},
	"rounded times":              {"-i a.mp4 -an -vf select=not(mod(n\\,40)) -c:v ffv1 -enc_time_base 1:2 out.mkv", videoTimes, "0.000000 1.500000 3.000000"},
	"a field order":              {"-i a.mp4 -an -t 0.1 -c:v mpeg2video -flags +ildct -top 0 out.ts", "-show_entries frame=interlaced_frame,top_field_first -read_intervals %+#1", "1 0"},
	"source keyframes at a rate": {"-i a.mp4 -an -t 1 -r 50 -c:v libx264 -preset ultrafast -force_key_frames source out.mkv", keyframes, "0.000000 0.400000 0.800000"},
	"keyframes at scenes": {"-filter_complex color=red:s=32x32:d=1[a];color=white:s=32x32:d=1[b];[a][b]concat,scdet" + fast + "-force_key_frames scd_metadata out.mkv",
		keyframes, "0.000000 1.000000"},
	"subtitles are cut":          {"-ss 1 -t 0.75 -i words.srt out.srt", cueTimes, "0.000000 0.500000 0.200000 0.550000"},
	"subtitles brought forward":  {"-itsoffset -1.6 -i words.srt out.vtt", cueTimes, "0.000000 0.400000 1.400000 0.500000"},
	"bitmaps end with the next":  {"-i bars.mkv -map s -c:s dvdsub out.mkv", cueTimes, "0.520000 0.480000 2.000000 1.000000"},
	"bitmaps are copied unasked": {"-i bars.mkv -t 1" + fast + "out.mkv", codecs, "h264 hdmv_pgs_subtitle"},
	"but not if they are drawn":  {"-i bars.mkv -t 1 -filter_complex [0:v][0:s]overlay" + fast + "out.mkv", codecs, "h264"},
	"cuvid crops and scales":     {"-c:v h264_cuvid -crop 2x4x6x10 -i a.mp4 -resize 32x16 -c:v h264_cuvid -i a.mp4 -map 0:v -map 1:v -t 0.1 out.mkv", rotation, "80 48 32 16"},
	"cuvid deinterlaces":         {"-c:v mpeg2_cuvid -deint adaptive -i fields.ts out.mkv", frameCount, "20"},
	"cuvid keeps the rate":       {"-c:v mpeg2_cuvid -deint 2 -drop_second_field 1 -surfaces 8 -i fields.ts out.mkv", "-show_entries stream=field_order,nb_read_packets", "progressive 10"},
	"cuvid leaves whole frames":  {"-c:v h264_cuvid -deint bob -i a.mp4 -an -t 1 out.mkv", frameCount, "25"},
}

func TestOptionsDoWhatTheyDoInFFmpeg(t *testing.T) {
	t.Parallel()
	files := makeTranscoderFiles(t)
	for name, c := range likeFFmpeg {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours, theirs := files.beside(t), files.beside(t)
			ours.gofilter(t, "cpu", c.command)
			theirs.ffmpeg(t, c.command)
			answer := ours.report(t, c.entries)
			assert.Contains(t, answer, c.want)
			assert.Equal(t, theirs.report(t, c.entries), answer)
		})
	}
	for name, c := range ownAnswers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours := files.beside(t)
			ours.gofilter(t, "cpu", c.command)
			assert.Equal(t, c.want, ours.report(t, c.entries))
		})
	}
}

func TestTicksThatUsersSeeAreFFmpegs(t *testing.T) {
	t.Parallel()
	files := makeTranscoderFiles(t)
	ours, theirs := files.beside(t), files.beside(t)
	const command = "-i a.mp4 -vf fps=1 -frame_pts 1 o%d.jpg -t 0.1 -frame_pts 1 -enc_time_base -1 -fps_mode passthrough p%d.jpg -an -t 1 -f framemd5 -"
	sums, _ := ours.gofilter(t, "cpu", command)
	assert.Equal(t, string(theirs.ffmpeg(t, strings.Replace(command, "-1", map[bool]string{true: "demux", false: "-1"}[av.FormatVersion > 60], 1))), string(sums))
	for _, name := range []string{"o0.jpg", "o1.jpg", "o3.jpg", "p0.jpg", "p512.jpg"} {
		assert.FileExists(t, theirs.path(name))
		assert.FileExists(t, ours.path(name))
	}
}

// Each pair of commands must give the same frames, and other frames than a.mp4 has.
func TestOptionsStandForFilters(t *testing.T) {
	t.Parallel()
	dir := makeTranscoderFiles(t)
	const checksums = " -t 0.2 -f framemd5 -"
	untouched, _ := dir.gofilter(t, "cpu", "-i a.mp4"+checksums)
	for options, filters := range map[string]string{
		"-display_rotation 90 -i a.mp4":                               "-vf transpose=cclock",
		"-display_hflip -i a.mp4":                                     "-vf hflip",
		"-display_rotation 90 -display_hflip -i a.mp4":                "-vf transpose=cclock,hflip",
		"-display_vflip -display_rotation 90 -i a.mp4":                "-vf transpose=cclock,vflip",
		"-display_vflip -display_hflip -i a.mp4":                      "-vf hflip,vflip",
		"-c:v h264_cuvid -crop 2x4x6x10 -resize 40x24 -i a.mp4":       "-vf crop=80:48:6:2,scale=40:24",
		"-i a.mp4 -sws_flags lanczos -vf scale=64:36 -s 48x28":        "-vf scale=64:36:flags=lanczos,scale=48:28:flags=lanczos",
		"-i a.mp4 -sws_flags lanczos -vf scale=64:36:bilinear":        "-vf scale=64:36:flags=bilinear",
		"-i a.mp4 -sws_flags neighbor -sws_dither none -s 64x36":      "-vf scale=64:36:flags=neighbor:sws_dither=none",
		"-i a.mp4 -ar 8000 -filter_size 4 -dither_method rectangular": "-af aresample=8000:filter_size=4:dither_method=rectangular",
		"-vol 128 -i a.mp4":                                           "-af volume=0.5",
	} {
		got, _ := dir.gofilter(t, "cpu", options+checksums)
		want, _ := dir.gofilter(t, "cpu", "-i a.mp4 "+filters+checksums)
		assert.Equal(t, string(want), string(got), options)
		assert.NotEqual(t, string(untouched), string(got), options)
	}
}

func TestNVENCsLosslessIsLosslessInSoftware(t *testing.T) {
	t.Parallel()
	dir := newFolder(t)
	dir.ffmpeg(t, "-filter_complex testsrc2=s=96x64:d=0.2 a.y4m")
	for _, options := range []string{"h264 -tune lossless -cq 20", "hevc -preset losslesshp"} {
		dir.gofilter(t, "cpu", "-y -i a.y4m -c:v "+options+" out.mkv")
		assert.Equal(t, testmedia.Pixels(t, dir.path("a.y4m"), ""), testmedia.Pixels(t, dir.path("out.mkv"), ""), options)
	}
}

func TestJellyfinsSubtitlesLookLikeThoseDrawnOnTheVideo(t *testing.T) {
	t.Parallel()
	dir := makeTranscoderFiles(t)
	const input, output = "-ss 0.6 -copyts -i a.mp4 -an -filter_complex ", " -frames:v 30 -pix_fmt gray -f rawvideo -"
	plain, _ := dir.gofilter(t, "cpu", input+"scale=384:216"+output)
	want, _ := dir.gofilter(t, "cpu", input+"scale=384:216,subtitles=words.srt"+output)
	distance := func(got []byte) (worst int) {
		require.Len(t, got, len(want))
		for i := range got {
			worst = max(worst, int(got[i])-int(want[i]), int(want[i])-int(got[i]))
		}
		return worst
	}
	require.Greater(t, distance(plain), 100)
	for _, device := range devices {
		got, _ := dir.gofilter(t, device, input+"alphasrc=s=384x216:r=25:start=0.6,format=yuva420p,subtitles=f=words.srt:alpha=1:sub2video=1,"+
			"hwupload=derive_device=cuda[sub];[0:0]scale_cuda=384:216[main];[main][sub]overlay_cuda=eof_action=pass:repeatlast=0:alpha_format=premultiplied"+output)
		assert.LessOrEqual(t, distance(got), 8, device) // the outline and the letter are each rounded on the canvas
	}
}

// ffmpeg itself draws them a frame or two late.
func TestBitmapSubtitlesShowForExactlyTheirTime(t *testing.T) {
	t.Parallel()
	dir := makeTranscoderFiles(t)
	const black = " -filter_complex [0:v]drawbox=t=fill[v];"
	const spots = ",split[a][b];[a]crop=2:2:20:42[c];[b]crop=2:2:60:10[d];[c][d]vstack -an -pix_fmt gray -f rawvideo -"
	whole := strings.Repeat(".", 13) + strings.Repeat("1", 12) + strings.Repeat(".", 25) + strings.Repeat("2", 25) + strings.Repeat(".", 25)
	for command, want := range map[string]string{
		"-i bars.mkv" + black + "[v][0:s]overlay":                                 whole,
		"-i a.mp4 -copyts -i bars.sup" + black + "[v][1:s:0]overlay":              whole,
		"-ss 1.6 -t 1 -i bars.mkv" + black + "[v][0:1]overlay":                    whole[40:65],
		"-ss 1.6 -copyts -i bars.mkv" + black + "[v][0:1]overlay_cuda":            whole[40:],
		"-readrate 100 -i bars.mkv" + black + "[0:s]hflip,hflip[s];[v][s]overlay": whole,
		"-canvas_size 96x30 -i bars.mkv" + black + "[v][0:s]overlay":              strings.ReplaceAll(whole, "1", "."),
	} {
		for _, device := range devices {
			pixels, _ := dir.gofilter(t, device, command+spots)
			var shown []byte
			for picture := range slices.Chunk(pixels, 8) {
				shown = append(shown, ".12!"[picture[0]>>7+picture[7]>>7*2])
			}
			assert.Equal(t, want, string(shown), command)
		}
	}
}

// The video is easy and then hard, so one pass gives another size than two.
func TestTwoPassesGiveFFmpegsSize(t *testing.T) {
	t.Parallel()
	const source = "-filter_complex testsrc2=s=160x90:d=3,noise=alls=40:allf=t:enable=gt(t\\,2) -threads 1 -b:v 200k -c:v "
	for codec, peers := range map[string][2]string{
		"h264 -preset veryfast":     {"libx264 -preset veryfast -pass 1", "libx264 -preset veryfast -pass 2"},
		"libx265 -preset ultrafast": {"libx265 -preset ultrafast -x265-params pass=1:log-level=none", "libx265 -preset ultrafast -x265-params pass=2:log-level=none"},
		"libvpx-vp9 -cpu-used 5":    {"libvpx-vp9 -cpu-used 5 -pass 1", "libvpx-vp9 -cpu-used 5 -pass 2"},
		"mpeg4":                     {"mpeg4 -pass 1", "mpeg4 -pass 2"},
	} {
		t.Run(codec, func(t *testing.T) {
			t.Parallel()
			ours, theirs := newFolder(t), newFolder(t)
			size := func(path string) (bytes int) {
				packets, _ := testmedia.Packets(t, path)
				for _, packet := range packets {
					bytes += packet.Size
				}
				return bytes
			}
			theirs.ffmpeg(t, source+peers[0]+" -f null -")
			theirs.ffmpeg(t, source+peers[1]+" out.mkv")
			ours.gofilter(t, "cuda", source+codec+" -passlogfile a:b -pass 1 -f null -")
			require.FileExists(t, ours.path("a:b-0.log"))
			_, messages := ours.gofilter(t, "cuda", source+codec+" -passlogfile a:b -pass 2 out.mkv")
			assert.NotContains(t, messages, "warning")
			assert.InEpsilon(t, size(theirs.path("out.mkv")), size(ours.path("out.mkv")), 0.02)
		})
	}
}

func TestTwoPassesKeepAVariableRate(t *testing.T) {
	t.Parallel()
	dir := makeTranscoderFiles(t)
	const job = "-i a.mp4 -an -vf select=not(mod(n\\,40))+eq(n\\,1) -c:v libx264 -b:v 50k "
	dir.gofilter(t, "cpu", job+"-pass 1 -f null -")
	for _, name := range []string{"out.avi", "out.h264", "out.mkv"} {
		dir.gofilter(t, "cpu", job+"-pass 2 "+name)
	}
	assert.InDeltaSlice(t, []float64{0, 0.04, 1.6, 3.2}, testmedia.Times(t, dir.path("out.mkv")), 0.001)
}

func TestASizeLimitEndsAllStreamsTogether(t *testing.T) {
	t.Parallel()
	const limit = 100_000
	for _, name := range []string{"out.mp4", "out.mkv", "out.ts"} {
		dir := newFolder(t)
		dir.gofilter(t, "cpu", "-filter_complex testsrc2=s=160x90;sine -c:v libx264 -c:a aac -fs 100k "+name)
		file, err := os.Stat(dir.path(name))
		require.NoError(t, err)
		assert.InDelta(t, limit*1.04, file.Size(), limit*0.04, name)
		streams := testmedia.Probe(t, dir.path(name))
		assert.InDelta(t, float64(streams.First("video").Frames)/25, float64(streams.First("audio").Frames)*1024/44100, 0.2, name)
	}
}
