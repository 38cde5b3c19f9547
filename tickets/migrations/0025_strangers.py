import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0010_logo'),
        ('tickets', '0024_follower_language'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AddressCode',
            fields=[
                ('stranger', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('email', models.EmailField(max_length=254)),
                ('digest', models.CharField(max_length=64)),
                ('tries', models.PositiveSmallIntegerField(default=0)),
                ('sent_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name='ticket',
            name='left_by',
            field=models.ForeignKey(blank=True, help_text="The stranger who typed the requester's address, unless they have since proved it.", null=True, on_delete=django.db.models.deletion.PROTECT, related_name='left_tickets', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='event',
            name='kind',
            field=models.CharField(choices=[('opened', 'opened the ticket'), ('customer_wrote', 'wrote'), ('replied', 'replied'), ('noted', 'added a note'), ('assigned', 'assigned it to'), ('prioritised', 'set the priority to'), ('handed_off', 'passed it to staff'), ('handed_back', 'handed it to the AI'), ('draft_asked', 'asked the AI to draft a reply'), ('draft_discarded', "discarded the AI's draft"), ('marked', 'marked the diagnosis'), ('unmarked', 'took the mark off the diagnosis'), ('article_asked', 'asked the AI to draft an article'), ('gap_dismissed', 'dismissed it from the knowledge gaps'), ('gap_restored', 'restored it to the knowledge gaps'), ('approval_asked', 'asked staff to approve'), ('approved', 'approved'), ('rejected', 'refused'), ('withdrawn', 'withdrew its request for'), ('address_left', 'took it from a stranger in the widget, who only typed the address'), ('identity_confirmed', 'signed in, which confirms who they are'), ('identity_doubted', 'asks for a new sign-in: anyone could have sent this mail'), ('published', 'published it as the known issue'), ('unpublished', 'withdrew the known issue'), ('linked', 'linked it to the known issue'), ('link_declined', 'said that it is not the known issue'), ('unlinked', 'unlinked it from the known issue'), ('resolved', 'resolved it'), ('closed', 'closed it'), ('reopened', 'reopened it'), ('thanks_dismissed', 'dismissed the reply as thanks'), ('thanks_read', 'read the reply as thanks, and left the ticket as it was'), ('thanks_closed', 'closed it, as it was only thanks'), ('spam', 'marked it as spam'), ('not_spam', 'took it out of spam'), ('followed_up', 'followed it up in'), ('tagged', 'added the tag'), ('untagged', 'removed the tag'), ('reminded', 'reminded the customer'), ('rated', 'rated the help'), ('resent', 'sent a mail again'), ('mail_dismissed', 'dismissed the warning about an undelivered mail'), ('bounced', 'could not deliver a mail:')], max_length=20),
        ),
        migrations.AlterField(
            model_name='ticket',
            name='handoff_reason',
            field=models.CharField(blank=True, choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('runbook_hand_off', 'The runbook sends it to a person'), ('requirement_unmet', "A tool's rule forbids the action"), ('missing_value', 'A value that was needed is missing'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('nothing_to_fix', 'Check already passes; nothing changed'), ('human_requested', 'Customer asked for a person'), ('upset', 'Customer is upset'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('solved_for_one', 'Known issue, solved for its own customer'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('mail_loop', 'May be a mail loop; not answered'), ('imported', 'Imported from the mailbox'), ('reopened', 'Reopened by a reply'), ('relapsed', 'Proven fix did not hold'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn'), ('issue_unfollowed', 'Customer left its known issue'), ('not_spam', 'Taken out of spam'), ('stranger_limit', 'Past a limit for strangers'), ('barred_address', 'Left for a deactivated address, or our own')], max_length=30),
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('key', models.CharField(help_text='A keyed digest, so that no address can be read here.', max_length=64)),
                ('count', models.PositiveIntegerField(default=0)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('day', 'key'), name='one_tally_a_day')],
            },
        ),
    ]
