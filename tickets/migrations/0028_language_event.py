from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0027_earlier_messages_are_seen'),
    ]

    operations = [
        migrations.AlterField(
            model_name='event',
            name='kind',
            field=models.CharField(choices=[('opened', 'opened the ticket'), ('customer_wrote', 'wrote'), ('replied', 'replied'), ('noted', 'added a note'), ('assigned', 'assigned it to'), ('prioritised', 'set the priority to'), ('language_set', 'set the language to'), ('handed_off', 'passed it to staff'), ('handed_back', 'handed it to the AI'), ('draft_asked', 'asked the AI to draft a reply'), ('draft_discarded', "discarded the AI's draft"), ('marked', 'marked the diagnosis'), ('unmarked', 'took the mark off the diagnosis'), ('article_asked', 'asked the AI to draft an article'), ('gap_dismissed', 'dismissed it from the knowledge gaps'), ('gap_restored', 'restored it to the knowledge gaps'), ('approval_asked', 'asked staff to approve'), ('approved', 'approved'), ('rejected', 'refused'), ('withdrawn', 'withdrew its request for'), ('address_left', 'took it from a stranger in the widget, who only typed the address'), ('identity_confirmed', 'signed in, which confirms who they are'), ('identity_doubted', 'asks for a new sign-in: anyone could have sent this mail'), ('published', 'published it as the known issue'), ('unpublished', 'withdrew the known issue'), ('linked', 'linked it to the known issue'), ('link_declined', 'said that it is not the known issue'), ('unlinked', 'unlinked it from the known issue'), ('resolved', 'resolved it'), ('closed', 'closed it'), ('reopened', 'reopened it'), ('thanks_dismissed', 'dismissed the reply as thanks'), ('thanks_read', 'read the reply as thanks, and left the ticket as it was'), ('thanks_closed', 'closed it, as it was only thanks'), ('spam', 'marked it as spam'), ('not_spam', 'took it out of spam'), ('followed_up', 'followed it up in'), ('tagged', 'added the tag'), ('untagged', 'removed the tag'), ('reminded', 'reminded the customer'), ('rated', 'rated the help'), ('resent', 'sent a mail again'), ('mail_dismissed', 'dismissed the warning about an undelivered mail'), ('bounced', 'could not deliver a mail:')], max_length=20),
        ),
    ]
