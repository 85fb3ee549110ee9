// Has Ruffle play each movie at once, as the plugin did, with no dialog of its own in front.
Object.assign(window, {
  RufflePlayer: {
    config: {
      publicPath: 'https://player.sitekeep.invalid/',
      preferredRenderer: 'canvas', // without a graphics card, the others put a warning over the movie
      autoplay: 'on',
      unmuteOverlay: 'hidden',
      splashScreen: false,
      openUrlMode: 'allow',
      upgradeToHttps: false,
      logLevel: 'error',
    },
  },
});
