window.figure = (n) => document.write('<img src="/figures/' + (n * 31).toString(16) + '.gif">');
window.light = (picture) => { picture.src = picture.src.replace('-dim', '-lit'); };
