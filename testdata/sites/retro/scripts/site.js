var preloaded = new Array();

function preloadImages() {
  for (var i = 0; i < arguments.length; i++) {
    var picture = new Image();
    picture.src = arguments[i];
    preloaded[preloaded.length] = picture;
  }
}

function light(name, state) {
  document.images[name].src = "/images/" + name + "_" + state + ".gif";
}

function gotoUrl(frame, url) {
  frame.location.href = url;
}

function popUp(name) {
  window.open("/sky/" + name + ".html", name, "width=320,height=400");
}
