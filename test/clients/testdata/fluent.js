// Usage: node fluent.js JOB [INPUT]
// Does a job with fluent-ffmpeg, and prints what the library has reported as JSON.
const fs = require('node:fs');
const { promisify } = require('node:util');
const ffmpeg = require('fluent-ffmpeg');

const [job, input] = process.argv.slice(2);

const eventsOf = (command, start) => new Promise((resolve) => {
  const events = { progress: [] };
  command
    .on('codecData', (data) => { events.codecData = data; })
    .on('progress', (progress) => events.progress.push(progress))
    .on('error', (error) => resolve({ ...events, error: error.message }))
    .on('end', () => resolve(events));
  start(command);
});

const jobs = {
  capabilities: async () => ({
    formats: await promisify(ffmpeg.getAvailableFormats)(),
    codecs: await promisify(ffmpeg.getAvailableCodecs)(),
    encoders: await promisify(ffmpeg.getAvailableEncoders)(),
    filters: await promisify(ffmpeg.getAvailableFilters)(),
  }),
  // At its own pace the job lasts long enough to report on the way, and for the library's ffprobe to end first.
  transcode: () => eventsOf(ffmpeg(input).native(), (command) => command
    .videoCodec('libx264').size('160x?').videoBitrate(200)
    .audioCodec('aac').audioBitrate(48).audioChannels(2).audioFrequency(22050)
    .format('mp4').save('out.mp4')),
  screenshots: () => eventsOf(ffmpeg(input), (command) => command
    .screenshots({ timestamps: ['12.5%', '37.5%', '62.5%'], size: '160x90', filename: 'shot-%i.png' })),
  // With end: true, the library fails any ffmpeg that takes 20 ms to exit after its last byte.
  stream: () => eventsOf(ffmpeg(input), (command) => command
    .videoCodec('libx264').audioCodec('aac').format('mp4').outputOptions('-movflags frag_keyframe+empty_moov')
    .pipe(fs.createWriteStream('out.mp4'), { end: false })),
  convert: () => eventsOf(ffmpeg(input), (command) => command.save('out.mp4')),
};

jobs[job]().then((report) => console.log(JSON.stringify(report)));
