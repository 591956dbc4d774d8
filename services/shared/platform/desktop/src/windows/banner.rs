//! A banner, as a toast.

use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use windows::Data::Xml::Dom::XmlDocument;
use windows::Foundation::TypedEventHandler;
use windows::UI::Notifications::{
    ToastActivatedEventArgs, ToastNotification, ToastNotificationManager, ToastNotifier,
};
use windows::core::{HSTRING, IInspectable, Interface, Ref, Result as Outcome};

use crate::fit::escaped;
use crate::{Banner, Event};

/// Only an installed program has an id, so PowerShell's stands in.
const APP: &str = r"{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe";
const ROWS: usize = 4;

pub struct Shown {
    notifier: ToastNotifier,
    toast: ToastNotification,
    events: mpsc::Receiver<Event>,
}

impl Shown {
    /// The error ends a sentence.
    pub async fn show(banner: &Banner) -> Result<Self, String> {
        let xml = xml_of(banner);
        let shown =
            spawn_blocking(move || Self::of(&xml)).await.map_err(|error| error.to_string())?;
        shown.map_err(|error| error.message())
    }

    fn of(xml: &str) -> Outcome<Self> {
        let document = XmlDocument::new()?;
        document.LoadXml(&HSTRING::from(xml))?;
        let (toast, (sender, events)) =
            (ToastNotification::CreateToastNotification(&document)?, mpsc::channel(1));
        toast.Activated(&TypedEventHandler::new(move |_, how: Ref<IInspectable>| {
            let key = how.ok()?.cast::<ToastActivatedEventArgs>()?.Arguments()?.to_string();
            drop(sender.try_send(key.parse().map_or(Event::Clicked, Event::Pressed)));
            Ok(())
        }))?;
        let notifier = ToastNotificationManager::CreateToastNotifierWithId(&HSTRING::from(APP))?;
        notifier.Show(&toast)?;
        Ok(Self { notifier, toast, events })
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> Event {
        if let Some(event) = self.events.recv().await {
            event
        } else {
            std::future::pending().await
        }
    }

    pub async fn close(self) {
        drop(spawn_blocking(move || self.notifier.Hide(&self.toast)).await);
    }
}

/// A reminder stays on the screen until it is dealt with.
fn xml_of(banner: &Banner) -> String {
    let fitted = banner.fitted(ROWS);
    let button = |(at, label): &(usize, &str)| {
        format!(r#"<action arguments="{at}" content="{}"/>"#, escaped(label).replace('"', "&quot;"))
    };
    let buttons: String = fitted.buttons.iter().map(button).collect();
    let (title, body) = (escaped(&banner.title), escaped(&fitted.body));
    format!(
        r#"<toast scenario="reminder"><visual><binding template="ToastGeneric"><text>{title}</text><text>{body}</text></binding></visual><actions>{buttons}</actions><audio silent="true"/></toast>"#
    )
}
