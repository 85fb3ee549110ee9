package acts

// This file holds all the words. An entry is written without spaces and accents, so "logout" also stands for
// "Log out", log_out and logOut. A line of verbs has English first, and then German, French, Spanish, Portuguese,
// Italian, Dutch, Polish, Swedish, Turkish, Russian, Chinese, Japanese and Korean, as far as they have such a word.

// verbTable has the words for each kind of act. A plain word means little else. An unsure one is often a noun or a
// view, as in /flag/12 or ?hide=minor, and needs more evidence.
var verbTable = []struct {
	kind          Kind
	plain, unsure string
}{
	{
		kind: Delete,
		plain: `delete remove destroy erase loschen loeschen entfernen supprimer effacer eliminar borrar excluir apagar
			remover elimina rimuovi cancella verwijder verwijderen usun radera удалить 删除 刪除 削除 삭제`,
		unsure: `del rm trash purge wipe drop clear discard reset sil`,
	},
	{
		kind: SignOut,
		plain: `logout logoff signout endsession abmelden ausloggen deconnexion deconnecter sedeconnecter cerrarsesion
			desconectar terminarsessao encerrarsessao disconnetti uitloggen afmelden wyloguj wylogujsie loggaut
			oturumukapat выйти 退出登录 注销 登出 ログアウト 로그아웃`,
		unsure: `signoff disconnect salir sair esci cikis выход 退出`,
	},
	{
		kind: Unsubscribe,
		plain: `unsubscribe abbestellen desabonner sedesabonner desinscrire desinscription darsedebaja desuscribir
			descadastrar disiscriviti uitschrijven wypisz avregistrera отписаться 退订 配信停止 구독취소`,
		unsure: `unsub optout austragen`,
	},
	{
		kind: Vote,
		plain: `vote upvote downvote unvote voteup votedown abstimmen voter votar vota glosuj zaglosuj oyver
			голосовать проголосовать 投票 투표`,
		unsure: `like unlike dislike rate star unstar fave favorite favourite unfavorite recommend thank bewerten jaime
			megusta curtir mipiace stem rosta нравится 点赞 いいね 좋아요`,
	},
	{
		kind: Cart,
		plain: `addtocart addtobasket addtobag addcart add2cart add2basket addtowishlist addtocompare buynow
			indenwarenkorb ajouteraupanier anadiralcarrito agregaralcarrito adicionaraocarrinho aggiungialcarrello
			inwinkelwagen dodajdokoszyka laggivarukorg sepeteekle вкорзину добавитьвкорзину 加入购物车 カートに入れる
			カートに追加 장바구니담기`,
		unsure: `buy reorder kaufen acheter comprar acquista kopen купить 购买 購入`,
	},
	{
		kind: Cancel,
		plain: `cancel revoke deactivate stornieren kundigen annuler resilier cancelar anular annulla annuleren anuluj
			avboka iptal отменить 取消 キャンセル 취소`,
		unsure: `withdraw terminate refund`,
	},
	{
		kind:  Change,
		plain: `markread markasread markallread markallasread unwatch unfollow`,
		unsure: `subscribe follow hide flag approve unapprove reject accept decline activate enable disable ban unban
			lock unlock publish unpublish restore revert rollback toggle mark bookmark confirm save abonnieren speichern
			enregistrer guardar salvar salva opslaan zapisz spara kaydet сохранить 保存 저장`,
	},
}

// Words in a path.
var (
	// Below these folders and host names, a verb is what a page is about: /docs/api/delete/, /tree/src/logout.php.
	manuals = setOf(`doc docs documentation manual manuals man handbook guide guides reference ref wiki help support
		faq kb learn tutorial tutorials howto developer developers apidocs spec commands functions methods operators
		examples glossary dictionary src source blob tree blame raw plain handbuch hilfe aide ayuda ajuda guida`)
	// The same holds for these, but an application may have them too: /blog/7/delete.
	topics = setOf(`tag tags category categories topic topics t thread threads question questions blog news article
		articles story stories search word define icon icons img images assets static`)
	// A visitor has one of each, so an act on it needs no ID: /account/delete.
	belongings = setOf(`account profile subscription membership newsletter session history order booking all konto
		compte cuenta conta`)
	// There are many of each. The plural with an "s" counts too.
	things = setOf(`user post comment note item product order file message task todo entry entrie record photo image
		page project issue event member customer booking review poll link ticket invoice list row id`)
	carts     = setOf(`cart basket bag wishlist warenkorb panier carrito carrinho carrello winkelwagen koszyk korzina`)
	cartVerbs = setOf(`add update change empty clear plus minus hinzufugen ajouter agregar anadir adicionar aggiungi`)
	polls     = setOf(`poll polls survey umfrage sondage encuesta enquete sondaggio ankieta opros`)
	// A form that is sent to one of these stores what is chosen in it.
	settings = setOf(`settings setting preferences prefs account profile einstellungen parametres ajustes impostazioni`)
	// These programs show whatever they are given, so a link's text is its title: viewtopic.php?f=2&t=5.
	viewers = setOf(`viewtopic showthread topic thread item article commit node show view read display page post
		search`)
	// A file with one of these endings is a program, whatever else it may be.
	programs = setOf(`php php3 php4 php5 phtml asp aspx ashx jsp do action cgi pl cfm`)
)

// Words beside a verb.
var (
	// These add nothing to it: do_logout, "Delete my account".
	fillers = setOf(`do ajax my me the this now from to for a する`)
	// These make a name one for reading: get_vote, "Remove filter", "How logout works".
	readingWords = setOf(`get show view list load count result results log help filter filters facet sort search zoom
		how why what when about wie comment como come`)
	// These answer a question beside them.
	agreements = setOf(`yes ok okay confirm sure proceed continue ja oui si sim tak evet да 是 确定 はい 예`)
	// A question with one of these asks for a confirmation, though it may name no act.
	warnings = []string{
		"are you sure", "be undone", "permanently", "for good", "irreversible", "sind sie sicher", "wirklich",
		"etes vous sur", "vraiment", "seguro", "certeza", "sei sicuro", "zeker", "na pewno", "emin misiniz", "уверены",
		"确定", "よろしいですか",
	}
)

// Names of parameters.
var (
	// The value says what to do: ?action=delete.
	commandNames = setOf(`action act a do op operation cmd command mode task func function fuseaction sa wcajax aktion
		accion acao azione actie akcja`)
	// The value may be a path: ?route=account/logout.
	routeNames = setOf(`route r page p path view module controller go`)
	// These choose how something is shown, and name nothing to act on.
	viewNames = setOf(`lang language locale hl page p sort order tab view format print highlight q s query search utm
		ref source from v version size w h width height color theme year oldid`)
	// These hold an answer in a poll.
	answerNames = setOf(`answer choice option opt antwort reponse respuesta resposta risposta`)
	// A name that ends in one of these guards against forged requests, which only an act has need of.
	guardEndings = []string{
		"nonce", "csrf", "xsrf", "csrftoken", "xsrftoken", "csrfkey", "csrfmiddlewaretoken", "sesskey", "sesc",
		"sectok", "authenticitytoken", "verificationtoken", "securitytoken", "logouttoken", "formtoken", "xftoken",
		"formkey", "formhash", "postkey",
	}
	// These are taken for such a guard unless the link is a download or has a title.
	tokenNames = setOf(`token auth`)
	// These are taken for one only beside a verb.
	keyNames = setOf(`hash key code secret`)
	// A link with one of these words reads, and its token only says who may.
	fetchingWords = setOf(`download downloads dl attachment attachments file files export pdf media feed rss preview
		share shared next previous more older newer herunterladen telecharger descargar baixar scarica
		скачать 下载 ダウンロード`)
)

// Words of consent banners and visitor statistics.
var (
	// One of these makes a button an answer to a request for consent.
	consents = setOf(`accept agree allow consent understood akzeptieren zustimmen einverstanden accepter accepte aceptar
		acepto accetta accetto aceitar aceito accepteren akkoord akceptuję zgadzam принять согласен kabul 同意 동의`)
	declines = setOf(`reject decline deny refuse disagree without necessary essential required ablehnen notwendige
		essenzielle refuser sans nécessaires rechazar necesarias rifiuta necessari rejeitar recusar weigeren
		noodzakelijke odrzuć niezbędne отклонить reddet 拒否 拒绝 거부`)
	// counterTable knows the widespread counters by the end of their path and one of their parameters.
	counterTable = []struct{ pathEnd, parameter string }{
		{"/collect", "tid"}, {"/collect", "cid"}, {"/collect", "pid"}, {"utm.gif", "utmac"}, {"/matomo.php", "idsite"},
		{"/piwik.php", "idsite"}, {"/tr", "ev"}, {"/g.gif", "blog"}, {"/t.php", "sc_project"},
		{"/simple.gif", "hostname"}, {"/action/0", "ti"}, {"/hm.gif", "si"}, {"/hit.xiti", "s"}, {"/count", "rnd"},
	}
	// A request that ends in one of these is for counting if it reports an event.
	counterNames = setOf(`collect beacon pixel px track tracker tracking analytics telemetry hit pageview impression`)
	// These may also be data, such as a table of statistics. They count only where a picture is asked for.
	pixelNames = setOf(`stat stats statistics count counter log event events click ping metrics`)
	// These fields say what happened, or where.
	eventNames = setOf(`event events ev en evt ea click clicked dl referrer referer pageview`)
	// These do so only beside a picture. Data may well be asked for by them.
	pixelFields = setOf(`e action url href path ref`)
)
