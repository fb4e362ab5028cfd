"""The parts of the set-up page. A field that the environment fixes is shown, and disabled."""

import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import pycountry
from django import forms
from django.conf import settings
from django.core.validators import validate_ipv46_address
from django.http.request import split_domain_port
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from circulation.models import LendingSettings
from library.core.languages import iso_names
from library.core.models import Library
from library.serving.listener import MAX_PORT

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", re.ASCII)


@cache  # finding them opens hundreds of files
def _time_zones() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(available_timezones())]


def _currencies() -> list[tuple[str, str]]:
    name = iso_names("iso4217").gettext
    named = ((each.alpha_3, f"{each.alpha_3} · {name(each.name)}") for each in pycountry.currencies)
    return [("", gettext("None shown")), *sorted(named)]


class LibraryForm(forms.ModelForm):
    def _fix(self, name: str, value: object, variable: str) -> None:
        field = self.fields[name]
        field.disabled, field.validators, self.initial[name] = True, [], value
        field.help_text = gettext(
            "Set by %(variable)s in the environment, which wins over this page."
        ) % {"variable": variable}

    def _post_clean(self) -> None:
        """The environment's values are shown, and never stored."""
        for name, field in self.fields.items():
            if field.disabled:
                self.cleaned_data.pop(name, None)
        super()._post_clean()  # type: ignore[misc]


class GeneralForm(LibraryForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=_time_zones,
        help_text=_("Open loans keep the moment at which they are due."),
    )
    currency = forms.ChoiceField(
        label=_("Currency"),
        choices=_currencies,
        required=False,
        help_text=_("Shown with what readers owe and pay. Amounts are not converted."),
    )

    class Meta:
        model = Library
        fields = ["name", "public_url", "time_zone", "currency", "language"]
        help_texts = {
            "public_url": _("Such as https://library.example.edu. Links in mail lead there."),
            "language": _("For mail and printed notices to readers who have not chosen one."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.PUBLIC_URL:
            self._fix("public_url", settings.PUBLIC_URL, "STACKROOM_URL")

    def clean_public_url(self) -> str:
        address = self.cleaned_data["public_url"].rstrip("/").lower()
        if not address or self.fields["public_url"].disabled:
            return address
        scheme, _slashes, place = address.partition("://")
        host, port = split_domain_port(place)
        is_host = host and not host.startswith(".") and int(port or 1) <= MAX_PORT
        if scheme not in ("http", "https") or not is_host:
            raise forms.ValidationError(
                _("Give the address of the whole site, such as https://library.example.edu")
            )
        return address


class MailForm(LibraryForm):
    mail_port = forms.IntegerField(label=_("Port"), min_value=1, max_value=MAX_PORT)
    mail_password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    class Meta:
        model = Library
        fields = [
            "mail_host",
            "mail_from",
            "mail_security",
            "mail_port",
            "mail_user",
            "mail_password",
        ]
        help_texts = {
            "mail_host": _("Such as smtp.example.edu. With none, notices are printed."),
            "mail_from": _("The address that readers see, and reply to."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.mail_password:
            self.fields["mail_password"].help_text = _("Saved. Leave it empty to keep it.")
        if settings.FIXED_MAIL_FROM:
            self.fields["mail_from"] = forms.CharField(label=_("Sender"))
            self._fix("mail_from", settings.FIXED_MAIL_FROM, "STACKROOM_MAIL_FROM")
        if settings.MAIL_SERVER_IS_FIXED:
            for name in ("mail_security", "mail_port", "mail_user", "mail_password"):
                del self.fields[name]
            self._fix("mail_host", settings.EMAIL_HOST, "EMAIL_URL")

    def clean_mail_host(self) -> str:
        host = self.cleaned_data["mail_host"]
        if host and not self.fields["mail_host"].disabled and not _HOST.fullmatch(host):
            try:
                validate_ipv46_address(host)
            except forms.ValidationError:
                raise forms.ValidationError(
                    _("Give only the server's name, such as smtp.example.edu")
                ) from None
        return host

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if settings.MAIL_SERVER_IS_FIXED or self.errors:
            return values
        if not values["mail_host"]:
            return values | {"mail_user": "", "mail_password": ""}
        if not values["mail_from"]:
            self.add_error("mail_from", _("A mail server needs a sender."))
        if not (values["mail_user"] + values["mail_password"]).isascii():
            self.add_error("mail_password", _("Mail sign-in takes no accents or other scripts."))
        elif not values["mail_user"]:
            values["mail_password"] = ""
        elif not values["mail_password"]:
            # The saved one goes only where, and how, it was meant to go.
            if {"mail_host", "mail_port", "mail_security", "mail_user"} & set(self.changed_data):
                self.add_error("mail_password", _("Enter the password for these settings."))
            else:
                values["mail_password"] = self.instance.mail_password
        return values


class TestMessageForm(forms.Form):
    to = forms.EmailField(label=_("Send a test message to"))


class RetentionForm(forms.ModelForm):
    understood = forms.BooleanField(
        label=_("I understand that older loans lose their reader for good"), required=False
    )

    class Meta:
        model = LendingSettings
        fields = ["retention_days"]

    def clean(self) -> dict[str, Any]:
        old, new = self.instance.retention_days, self.cleaned_data.get("retention_days")
        if new is not None and (old is None or new < old) and not self.cleaned_data["understood"]:
            self.add_error("understood", _("Tick this to set or shorten the period."))
        return self.cleaned_data
