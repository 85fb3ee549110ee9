(()=>{"use strict";try{for(let[o,r]of Object.entries(SESSION_STORAGE[location.origin]??{})){let t=o==="localStorage"?localStorage:sessionStorage;for(let[e,a]of Object.entries(r))t.getItem(e)===null&&t.setItem(e,a)}}catch{}
})();
