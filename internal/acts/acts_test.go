package acts

import (
	"strings"
	"testing"
)

const site = "https://example.com"

// linkOf reads a line of the tables below: an address, and after a space its text.
func linkOf(line string) Link {
	address, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	if strings.HasPrefix(address, "/") {
		address = site + address
	}
	return Link{URL: address, Label: text, From: site + "/start?token=5e55105e5510"}
}

func TestLinksThatAct(t *testing.T) {
	for want, lines := range map[Kind]string{
		Delete: `/index.php?title=Tide&action=delete
			/wp-admin/post.php?post=7&action=trash&_wpnonce=0a1b2c3d4e Trash
			/posting.php?mode=delete&f=2&p=91
			/admin/shop/order/12/delete/ Delete
			/posts/my-first-day/delete
			/7/delete
			/news/delete/7 Delete
			/blog/7/delete
			/wiki/pages/7/destroy
			/notes/0b9f6c1e-3d52-4c1a-9b7e-52a1f0c9d8aa/remove x
			/delete_comment.php?c=4
			/deleteUser?name=ann
			/deletepost.php?id=4
			/del.php?id=4 [x]
			/list.php?del=4 Delete
			/guests.cgi?delete=4
			/item/delete.html?id=3
			/index.php?r=post/delete&id=3
			/cart/?remove_item=0a1b2c3d4e
			/account/delete
			/delete-account
			/note?n=3&x=1 Delete
			/notes/3/x Löschen
			/beitrag/3/l%C3%B6schen
			/index.php?accion=borrar&n=3
			/x.php?n=3 Удалить
			/x.php?n=3 削除する`,
		SignOut: `/logout
			/accounts/logout/?next=/
			/users/sign_out Not Ann? Click here
			/api/auth/signout
			/wp-login.php?action=logout&_wpnonce=0a1b2c3d4e
			/ucp.php?mode=logout&sid=0a1b2c3d4e
			/login/logout.php?sesskey=Ab3dEf6hIj
			/index.php?route=account/logout
			/index.php?page=logout
			/?q=user/logout
			/?logout
			/Account/LogOff
			/bye Sign out
			/tschuess Abmelden`,
		Unsubscribe: `/unsubscribe
			/lists/unsubscribe?u=ann
			/?do=unsubscribe`,
		Vote: `/vote?id=1&how=up&auth=0a1b2c3d4e
			/questions/12/upvote
			/polls/3/vote/ Blue
			/posts/7/like Like
			/fave?id=12 favorite
			/poll.php?choice=2
			/?poll_id=3&answer=1`,
		Cart: `/shop/?add-to-cart=7 Add to cart
			/cart/add/7
			/cart/add.js?id=7
			/cart.php?a=add&pid=1
			/index.php?route=checkout/cart/add&product_id=4
			/basket/empty
			/shop.php?artikel=4&n=1 In den Warenkorb`,
		Cancel: `/orders/7/cancel
			/orders/2020/cancel
			/subscription/cancel
			/keys/revoke?name=laptop`,
		Change: `/hide?id=12&goto=news hide
			/forum/mark-all-read
			/comment.php?action=approve&id=3`,
		Token: `/course/view.php?id=2&sesskey=AbcdEfghIj&edit=on Turn editing on
			/index.php?hash=0a1b2c3d&mark=forums Mark forums read
			/index.php?title=Tide&action=markpatrolled&token=0a1b2c3d4e%2B%5C
			/index.php?option=com_x&0123456789abcdef0123456789abcdef=1
			/go?n=3&csrf_token=0a1b2c3d4e Go
			/confirm?key=0a1b2c3d4e`,
	} {
		for line := range strings.Lines(lines) {
			if got := OfLink(linkOf(line)); got != want {
				t.Errorf("%s: got %q, want %q", strings.TrimSpace(line), got, want)
			}
		}
	}
}

func TestPagesAboutActs(t *testing.T) {
	for line := range strings.Lines(`/logout.html Logout
		/sql-delete.html DELETE
		/docs/15/sql-delete.html?highlight=where DELETE
		/docs/15/delete DELETE
		/docs/api/delete/ Delete
		/docs/auth/logout Log out
		https://docs.example.com/auth/logout Logout
		/auth/logout How logout works
		/single-sign-out Single sign-out
		/api/delete/ Delete
		/commands/del/ DEL
		/manual/en/function.delete.php delete
		/en-US/docs/Web/API/Map/delete delete()
		/wiki/Vote Vote
		/wiki/Vote?oldid=123 Vote
		/index.php?title=Delete&oldid=12&diff=prev Delete
		/index.php?title=Special:Log&type=delete&page=Tide Deletion log
		/index.php?title=Tide&action=history
		/index.php?title=Special:RecentChanges&hidebots=1&hide=1 Hide
		/index.php?id=45 Delete
		/?p=45 Logout
		/node/45 Logout
		/2020/how-to-delete-a-file
		/2020/05/vote/ Vote
		/2020/delete-facebook/
		/elections/2020/vote Vote
		/vote Vote
		/vote/2020
		/vote?lang=de
		/vote/123 Finance Bill, third reading
		/votes/123
		/tag/vote/2 2
		/tag/logout/
		/questions/123/delete-file Delete file
		/t/delete-account/123 Delete account
		/help/cancel-subscription Cancel subscription
		/cancel-culture?share=mail
		/viewtopic.php?f=2&t=5 Delete account
		/search?q=logout logout
		/ann/app/src/branch/main/routers/logout.php logout.php
		/app.git/tree/delete.php?id=0a1b2c3d4e5f delete.php
		/app.git/commit/?id=0a1b2c3d4e5f Remove file
		/watch?v=0a1b2c3d4e5 Watch
		/flag/12 Norway
		/star?id=12 Sirius
		/noticias/12/rio-del Río del
		/cart Cart
		/bag/12 Leather bag
		/orders Cancel
		/list?remove=red&size=4 Remove filter
		/list?deleted=1
		/admin-ajax.php?action=get_vote&id=3
		/poll/3/results
		/login?next=/logout
		/icons/delete.png?id=3
		/files/report.pdf?token=0a1b2c3d4e&expires=1800000000
		/download?id=3&token=0a1b2c3d4e
		/get?id=3&_wpnonce=0a1b2c3d4e Download
		/list?pageToken=0a1b2c3d4e
		/list?token=0a1b2c3d4e Next
		/notes?token=5e55105e5510 Notes
		/price?token=ETH
		ftp://example.com/pub/7/delete/`) {
		if got := OfLink(linkOf(line)); got != "" {
			t.Errorf("%s is taken for %q", strings.TrimSpace(line), got)
		}
	}
}

func TestSitemapVouchesOnlyForABareName(t *testing.T) {
	for path, want := range map[string]Kind{"/auth/logout": "", "/orders/7/cancel": Cancel} {
		if got := OfLink(Link{URL: site + path, IsListed: true}); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestButtons(t *testing.T) {
	for text, want := range map[string]Kind{
		"Delete": Delete, "Delete this comment": Delete, "Beitrag löschen": Delete, "Cancel order": Cancel,
		"Like": Vote, "Se déconnecter": SignOut, "加入购物车": Cart,
		"Cancel": "", "Hide": "", "Remove filter": "", "Show votes": "", "How to delete": "", "More like this one": "",
	} {
		if got := OfButton(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestDialogs(t *testing.T) {
	for text, want := range map[string]bool{
		"Are you sure?\nYes No": true, "Do you want to cancel order 7?\nOK": true, "Eintrag wirklich entsorgen?": true,
		"Delete note\nOK": true, "Choose a size\nOK Cancel": false,
		"We use cookies. You can delete them at any time. Is that fine?\nOK": false,
	} {
		if got := AsksToConfirm(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}

func TestWhatOnlyShows(t *testing.T) {
	for path, want := range map[string]bool{
		"/pics/4.png?v=2": true, "/all.zip": true, "/adults.html": true, "/more.json": true, "/docs/api/users": true,
		"/notes/4": false, "/x.php": false, "/more.json?id=4": false, "/reset.html": false, "/x.gif?id=4": false,
	} {
		if got := OnlyShows(site + path); got != want {
			t.Errorf("%s: got %t, want %t", path, got, want)
		}
	}
}

func TestCounters(t *testing.T) {
	for path, want := range map[string]bool{
		"/g/collect?v=2&tid=G-1": true, "/stats/matomo.php?idsite=1&rec=1": true, "/tr/?id=1&ev=PageView": true,
		"/track?event=open": true, "/pixel.gif?n=3": true,
		"/track?id=7": false, "/stats?event=100m": false, "/collect?page=2": false, "/pixel.gif": false,
	} {
		name, query, _ := strings.Cut(path, "?")
		looks := LooksLikeCounter(site+path, []string{query}, strings.HasSuffix(name, ".gif"))
		if got := IsKnownCounter(site+path) || looks; got != want {
			t.Errorf("%s: got %t, want %t", path, got, want)
		}
	}
}
