from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0003_search_index'),
    ]

    operations = [
        migrations.AlterField(
            model_name='event',
            name='kind',
            field=models.CharField(choices=[('opened', 'opened the ticket'), ('customer_wrote', 'wrote'), ('replied', 'replied'), ('noted', 'added a note'), ('assigned', 'assigned it to'), ('prioritised', 'set the priority to'), ('handed_off', 'passed it to staff'), ('handed_back', 'handed it to the AI'), ('draft_asked', 'asked the AI to draft a reply'), ('draft_discarded', "discarded the AI's draft"), ('approval_asked', 'asked staff to approve'), ('approved', 'approved'), ('rejected', 'refused'), ('withdrawn', 'withdrew its request for'), ('identity_confirmed', 'signed in, which confirms who they are'), ('published', 'published it as the known issue'), ('unpublished', 'withdrew the known issue'), ('linked', 'linked it to the known issue'), ('link_declined', 'said that it is not the known issue'), ('unlinked', 'passed it to staff, who withdrew the known issue'), ('resolved', 'resolved it'), ('closed', 'closed it'), ('reopened', 'reopened it'), ('thanks_dismissed', 'dismissed the reply as thanks'), ('followed_up', 'followed it up in'), ('tagged', 'added the tag'), ('untagged', 'removed the tag'), ('reminded', 'reminded the customer'), ('rated', 'rated the help'), ('bounced', 'could not deliver a mail:')], max_length=20),
        ),
        migrations.AlterField(
            model_name='ticket',
            name='handoff_reason',
            field=models.CharField(blank=True, choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('human_requested', 'Customer asked for a person'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('reopened', 'Reopened by a reply'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn')], max_length=30),
        ),
    ]
