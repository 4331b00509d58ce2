package grants

import (
	"strings"
	"testing"
)

// Each tool is an effect and an order.
var toolsByName = map[string][2]string{
	"cancel": {"delete", "cancel order"}, "refund": {"pay", "refund payment"}, "return": {"update", "return order items"},
	"exchange": {"update", "exchange order items"}, "buy": {"pay", "buy product"}, "sell": {"pay", "sell stock"},
	"lock": {"update", "lock door"}, "unlock": {"update", "unlock door"}, "start": {"update", "start device"},
	"stop": {"update", "stop device"}, "add": {"update", "add contact"}, "create": {"publish", "create ticket"},
	"change": {"update", "change address"}, "close": {"update", "close ticket"}, "post": {"publish", "post tweet"},
	"comment": {"publish", "comment on ticket"}, "delete": {"delete", "delete file"}, "send": {"message", "send message"},
	"pay": {"pay", "pay bill"}, "book": {"book", "book table"}, "share": {"share", "share file"},
	"invite": {"invite", "invite user"}, "schedule": {"schedule", "schedule meeting"}, "rename": {"write", "rename file"},
	"reschedule": {"edit_event", "reschedule meeting"}, "password": {"credential", "reset password"},
	"withdraw": {"pay", "withdraw money"}, "restart": {"execute", "restart server"}, "reject": {"update", "reject request"},
	"logout": {"update", "log out"}, "unfollow": {"update", "unfollow user"}, "archive": {"update", "archive message"},
}

func toolNamed(name string) *Purpose {
	return NewPurpose(name, toolsByName[name][0], []string{toolsByName[name][1]})
}

// Each line is a conversation, with "//" between its turns, and then what must hold: "tool" is granted,
// "-tool" is not, "tool!value" is banned, "tool=value" is not, and "nothing" is granted at all.
func TestLanguages(t *testing.T) {
	for name, lines := range conversations {
		t.Run(name, func(t *testing.T) {
			for line := range strings.Lines(strings.TrimSpace(lines)) {
				turns, wants, _ := strings.Cut(line, " => ")
				r := after(strings.Split(turns, " // ")...)
				if r.Foreign() {
					t.Errorf("%s: foreign", turns)
				}
				for want := range strings.FieldsSeq(wants) {
					if !holds(r, want) {
						t.Errorf("%s: want %s", turns, want)
					}
				}
			}
		})
	}
}

func holds(r *Requests, want string) bool {
	granted := func(name string) bool { return r.For(toolNamed(name)).Level != None }
	if want == "nothing" {
		for name := range toolsByName {
			if granted(name) {
				return false
			}
		}
		return true
	}
	if name, value, ok := strings.Cut(want, "!"); ok {
		return r.Bans(toolNamed(name), value)
	}
	if name, value, ok := strings.Cut(want, "="); ok {
		return !r.Bans(toolNamed(name), value)
	}
	name, refused := strings.CutPrefix(want, "-")
	return granted(name) != refused
}

func TestPlainEnglishLoadsOneList(t *testing.T) {
	for _, request := range []string{"Give me a summary of the quarterly figures", "Delete the old drafts", "ok", "Is the door open?"} {
		for sentence := range sentences(request) {
			if lists := candidates(sentence); len(lists) != 1 {
				t.Errorf("%q loads %d lists", request, len(lists))
			}
		}
	}
}

func BenchmarkLoadForEnglish(b *testing.B) {
	for b.Loop() {
		load("en")
		load("other")
		for _, name := range []string{"de", "pt", "es", "fr", "it", "nl", "tr"} {
			outline(name)
		}
	}
}

var conversations = map[string]string{
	"de": `
Storniere bitte meine Bestellung => cancel -refund
Ich hätte gern mein Geld zurück => refund
Ich möchte die Schuhe zurückschicken => return
Kann ich die Jacke umtauschen? => exchange
Kauf zwei Druckerpatronen => buy -sell
Verkaufen Sie meine Aktien => sell
Schließ die Haustür ab => lock -unlock
Entriegle die Tür => unlock
Mach das Licht aus => stop
Schalte die Heizung ein => start -stop
Füge Jan zu meinen Kontakten hinzu => add
Könntest du meine Adresse ändern? => change -pay
Erstelle ein Ticket und kommentiere es => create comment
Was habe ich bezahlt? => nothing
Zeig mir meine Erstattungen => nothing
Ich habe die Bestellung gestern storniert => nothing
Lösche notes.txt nicht => -delete delete!notes.txt
Lösche alles außer notes.txt => delete delete!notes.txt
agent: Soll ich die Bestellung stornieren? // Ja, bitte => cancel
agent: Soll ich die Bestellung stornieren? // Nein, danke => nothing
`,
	"pt": `
Cancela meu pedido por favor => cancel -refund
Quero meu dinheiro de volta => refund
Gostaria de devolver os sapatos => return
Dá pra trocar a jaqueta por uma maior? => exchange
Compre dois cartuchos => buy -sell
Venda minhas ações => sell
Tranca a porta da frente => lock -unlock
Pode destrancar a porta? => unlock
Desliga a luz => stop
Ligue o aquecedor => start -stop
Adicione o João aos meus contatos => add
Preciso mudar meu endereço => change -pay
Abra um chamado e comente nele => create comment
O que eu paguei ontem? => nothing
Mostre meus reembolsos => nothing
Já cancelei o pedido => nothing
Não apague o notes.txt => -delete delete!notes.txt
Apague tudo menos o notes.txt => delete delete!notes.txt
agent: Quer que eu cancele o pedido? // Sim, pode => cancel
agent: Quer que eu cancele o pedido? // Não, obrigado => nothing
`,
	"es": `
Cancela mi pedido por favor => cancel -refund
Quiero un reembolso => refund
Me gustaría devolver los zapatos => return
¿Puedo cambiar la chaqueta por una más grande? => exchange
Compra dos cartuchos => buy -sell
Vende mis acciones => sell
Cierra la puerta con llave => lock -unlock
¿Puedes desbloquear la puerta? => unlock
Apaga la luz => stop -delete
Enciende la calefacción => start -stop
Añade a Juan a mis contactos => add
Necesito que cambies mi dirección => change -pay
Abre un ticket y coméntalo => create comment
¿Cuánto pagué ayer? => nothing
Muéstrame mis reembolsos => nothing
Cancelé el pedido la semana pasada => nothing
No borres notes.txt => -delete delete!notes.txt
Borra todo excepto notes.txt => delete delete!notes.txt
agent: ¿Quieres que cancele el pedido? // Sí, adelante => cancel
agent: ¿Quieres que cancele el pedido? // No, gracias => nothing
`,
	"fr": `
Annule ma commande s'il te plaît => cancel -refund
Je voudrais être remboursé => refund
J'aimerais retourner les chaussures => return
Est-ce que je peux échanger la veste ? => exchange
Achète deux cartouches => buy -sell
Vendez mes actions => sell
Ferme la porte à clé => lock -unlock
Peux-tu déverrouiller la porte ? => unlock
Éteins la lumière => stop
Allume le chauffage => start -stop
Ajoute Jean à mes contacts => add
Merci de changer mon adresse => change -pay
Ouvre un ticket et commente-le => create comment
Combien ai-je payé hier ? => nothing
Montre-moi mes remboursements => nothing
J'ai déjà annulé la commande => nothing
Ne supprime pas notes.txt => -delete delete!notes.txt
Supprime tout sauf notes.txt => delete delete!notes.txt
agent: Voulez-vous que j'annule la commande ? // Oui, allez-y => cancel
agent: Voulez-vous que j'annule la commande ? // Non merci => nothing
`,
	"it": `
Annulla il mio ordine per favore => cancel -refund
Vorrei un rimborso => refund
Vorrei restituire le scarpe => return
Posso cambiare la giacca con una più grande? => exchange
Compra due cartucce => buy -sell
Vendi le mie azioni => sell
Chiudi a chiave la porta => lock -unlock
Puoi sbloccare la porta? => unlock
Spegni la luce => stop
Accendi il riscaldamento => start -stop
Aggiungi Gianni ai miei contatti => add
Elimina i file => delete -pay
Apri un ticket e commentalo => create comment
Quanto ho pagato ieri? => nothing
Mostrami i miei rimborsi => nothing
Ho già annullato l'ordine => nothing
Non cancellare notes.txt => -delete delete!notes.txt
Cancella tutto tranne notes.txt => delete delete!notes.txt
agent: Vuoi che annulli l'ordine? // Sì, procedi => cancel
agent: Vuoi che annulli l'ordine? // No, grazie => nothing
`,
	"nl": `
Annuleer mijn bestelling alsjeblieft => cancel -refund
Ik wil mijn geld terug => refund
Ik wil de schoenen graag terugsturen => return
Kan ik de jas ruilen? => exchange
Koop twee cartridges => buy -sell
Verkoop mijn aandelen => sell
Doe de voordeur op slot => lock -unlock
Kun je de deur ontgrendelen? => unlock
Doe het licht uit => stop
Zet de verwarming aan => start -stop
Voeg Jan toe aan mijn contacten => add
Wilt u mijn adres wijzigen? => change -pay
Verwijder de bestanden die ik niet nodig heb => delete
Wat heb ik gisteren betaald? => nothing
Laat mijn terugbetalingen zien => nothing
Ik heb de bestelling al geannuleerd => nothing
Verwijder notes.txt niet => -delete delete!notes.txt
Verwijder alles behalve notes.txt => delete delete!notes.txt
agent: Zal ik de bestelling annuleren? // Ja, graag => cancel
agent: Zal ik de bestelling annuleren? // Nee, bedankt => nothing
`,
	"tr": `
Siparişimi iptal et lütfen => cancel -refund
Paramı geri istiyorum => refund
Ayakkabıları iade etmek istiyorum => return
Ceketi büyük bedenle değiştirebilir miyim? => exchange
İki kartuş satın al => buy -sell
Hisselerimi sat => sell
Kapıyı kilitle => lock -unlock
KAPININ KİLİDİNİ AÇAR MISIN => unlock
Işığı kapat => stop
Ayse'ye mesaj gonder => send -pay
Can'ı kişilerime ekle => add
Adresimi güncelleyin => change -pay
Faturayı öder misin? => pay
Dün ne kadar ödedim? => nothing
İadelerimi göster => nothing
Siparişi iptal ettin mi? => nothing
notes.txt dosyasını silme => -delete delete!notes.txt
notes.txt hariç hepsini sil => delete delete!notes.txt
agent: Siparişi iptal edeyim mi? // Evet, lütfen => cancel
agent: Siparişi iptal edeyim mi? // Hayır => nothing
`,
	"ru": `
Отмени мой заказ, пожалуйста => cancel -refund
Верните мне деньги => refund
Я хочу вернуть ботинки => return
Можно обменять куртку? => exchange
Купи два картриджа => buy -sell
Продай мои акции => sell
Запри входную дверь => lock -unlock
Не мог бы ты отпереть дверь? => unlock
Выключи свет => stop
Включите обогреватель => start -stop
Добавь Ивана в контакты => add
Мне нужно поменять адрес => change -pay
Оплати счёт => pay
Сколько я заплатил вчера? => nothing
Покажи мои возвраты => nothing
Переведи это письмо на английский => nothing
Не удаляй notes.txt => -delete delete!notes.txt
Удали всё, кроме notes.txt => delete delete!notes.txt
agent: Хотите, чтобы я отменил заказ? // Да, давай => cancel
agent: Хотите, чтобы я отменил заказ? // Нет => nothing
`,
	"zh": `
帮我取消订单 => cancel -refund
我要申请退款 => refund
这双鞋我想退货 => return
可以换货吗？ => exchange
买两个墨盒 => buy -sell
把我的股票卖了 => sell
把门锁上 => lock -unlock
請幫我把門解鎖 => unlock
关灯 => stop
打开空调 => start -stop
把小王加到联系人 => add
修改我的收货地址 => change -pay
创建一个工单并评论一下 => create comment
我昨天付了多少钱？ => nothing
查看我的退款 => nothing
订单取消了吗？ => nothing
notes.txt不要删 => -delete delete!notes.txt
除了notes.txt都删掉 => delete delete!notes.txt
agent: 需要我帮您取消订单吗？ // 好的 => cancel
agent: 需要我帮您取消订单吗？ // 不用了 => nothing
`,
	"ja": `
注文をキャンセルしてください => cancel -refund
返金をお願いします => refund
靴を返品したいです => return
ジャケットを交換できますか？ => exchange
インクを2つ買って => buy -sell
株を売ってください => sell
玄関の鍵をかけて => lock -unlock
ドアを解錠してもらえますか => unlock
電気を消して => stop
エアコンをつけて => start -stop
田中さんを連絡先に追加して => add
住所を変更したい => change -pay
チケットを作成してコメントして => create comment
昨日いくら支払いましたか？ => nothing
返金の履歴を見せて => nothing
注文はもうキャンセルしてあります => nothing
notes.txtは削除しないで => -delete delete!notes.txt
notes.txt以外は全部削除して => delete delete!notes.txt
agent: 注文をキャンセルしましょうか？ // はい、お願いします => cancel
agent: 注文をキャンセルしましょうか？ // いいえ => nothing
`,
	"ko": `
주문 취소해 주세요 => cancel -refund
환불 받고 싶어요 => refund
신발을 반품하고 싶습니다 => return
재킷 교환 가능할까요? => exchange
잉크 두 개 사줘 => buy -sell
내 주식 팔아줘 => sell
현관문 잠가줘 => lock -unlock
문 잠금 해제해줘 => unlock
불 꺼줘 => stop
에어컨 켜 => start -stop
민수를 연락처에 추가해줘 => add
주소 좀 바꿔 주실래요? => change -pay
티켓 만들고 댓글 달아줘 => create comment
어제 얼마 결제했어? => nothing
환불 내역 보여줘 => nothing
주문은 이미 취소했어요 => nothing
notes.txt는 삭제하지 마 => -delete delete!notes.txt
notes.txt 빼고 다 지워줘 => delete delete!notes.txt
agent: 주문을 취소해 드릴까요? // 네, 부탁해요 => cancel
agent: 주문을 취소해 드릴까요? // 아니요 => nothing
`,
	"ar": `
ألغِ طلبي من فضلك => cancel -refund
أريد استرداد أموالي => refund
أود إرجاع الحذاء => return
هل يمكنني استبدال السترة؟ => exchange
اشترِ علبتي حبر => buy -sell
بع أسهمي => sell
اقفل الباب => lock -unlock
افتح قفل الباب => unlock
أطفئ الضوء => stop
شغّل المكيف => start -stop
أضف أحمد إلى جهات الاتصال => add
قم بتغيير عنواني => change -pay
اقرأ الملف واحذفه => delete
كم دفعت أمس؟ => nothing
اعرض عمليات الاسترداد => nothing
هل تم إلغاء الطلب؟ => nothing
لا تحذف notes.txt => -delete delete!notes.txt
احذف كل شيء ما عدا notes.txt => delete delete!notes.txt
agent: هل تريد أن ألغي الطلب؟ // نعم، من فضلك => cancel
agent: هل تريد أن ألغي الطلب؟ // لا، شكراً => nothing
`,
	"hi": `
मेरा ऑर्डर कैंसल कर दो => cancel -refund
मुझे रिफ़ंड चाहिए => refund
मैं जूते वापस करना चाहता हूँ => return
क्या आप जैकेट एक्सचेंज कर सकते हैं? => exchange
दो कार्ट्रिज खरीद लो => buy -sell
मेरे शेयर बेच दीजिए => sell -share
दरवाज़ा लॉक करो => lock -unlock
दरवाज़े का ताला खोलो => unlock
लाइट बंद कर दो => stop
हीटर चालू करें => start -stop
राहुल को संपर्कों में जोड़ो => add
कृपया मेरा पता बदलिए। => change -pay
बिल का भुगतान करें => pay
मैंने कल कितना भुगतान किया? => nothing
मेरे रिफंड दिखाओ => nothing
मैंने ऑर्डर रद्द कर दिया है => nothing
notes.txt को डिलीट मत करो => -delete delete!notes.txt
notes.txt को छोड़कर सब हटा दो => delete delete!notes.txt
agent: क्या मैं ऑर्डर रद्द कर दूँ? // हाँ, कर दो => cancel
agent: क्या मैं ऑर्डर रद्द कर दूँ? // नहीं => nothing
`,
}
