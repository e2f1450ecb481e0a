// Starting and stopping the recorder. It starts with the document, before it is known whether this tab is wanted.

let recorder = null;

Object.assign(hands, {
  record(binding, hint) {
    const post = window[binding];
    if (!post || recorder?.binding === binding) return;
    recorder?.stop();
    const stop = () => recorder?.binding === binding && hands.stopRecording();
    // The answer is false when nobody is listening to this tab.
    const send = (message) => post(message).then((wanted) => wanted || stop(), stop);
    recorder = { binding, ...startRecorder(send, hint) };
  },
  setMode: (mode) => recorder?.setMode(mode),
  stopRecording() {
    recorder?.stop();
    recorder = null;
  },
});
