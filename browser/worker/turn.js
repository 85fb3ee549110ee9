// Its value is settled once a worker has done the tasks that were waiting when it was evaluated.

// oxlint-disable-next-line no-new -- Go awaits it
new Promise((resolve) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resolve(undefined);
  port2.postMessage(0);
});
